package snowflake

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"analyst"
	"analyst/internal/warehouse/remote"
)

// Run implements remote.Engine. The session has its limit already, and the client aborts a statement when ctx ends.
func (e *engine) Run(
	ctx context.Context, conn *sql.Conn, statement string, _ time.Duration, read remote.Reader,
) (err error) {
	if !strings.HasPrefix(statement, "SHOW ") {
		err = e.checkPlan(ctx, conn, statement)
	}
	if err == nil {
		err = read.From(ctx, conn, statement)
	}
	if err != nil && strings.HasPrefix(err.Error(), "failed to cancel query") {
		return remote.ErrNoAnswer
	}
	return err
}

// plan is what EXPLAIN USING JSON gives.
type plan struct {
	GlobalStats *struct{ BytesAssigned uint64 }
	Operations  [][]struct{ Operation string }
}

var (
	writing = []string{"insert", "update", "delete", "merge", "unload", "createtableasselect"}
	// A plan of only these stops at its limit, however large its table is.
	peeking = []string{"result", "limit", "tablescan"}
)

// checkPlan has Snowflake compile the statement, which needs no warehouse. It stands in for a read-only transaction
// and for a limit on scanning, neither of which Snowflake has.
func (e *engine) checkPlan(ctx context.Context, conn *sql.Conn, statement string) error {
	var compiled plan
	err := remote.Records(func(row remote.Record) {
		_ = json.Unmarshal([]byte(row["content"]), &compiled) // Without its statistics, it is refused below.
	}).From(ctx, conn, "EXPLAIN USING JSON "+statement)
	switch {
	case e.isBeyondTheEmulator(err), e.emulated && err == nil && compiled.GlobalStats == nil:
		return nil
	case err != nil:
		return err
	case compiled.GlobalStats == nil:
		return analyst.Errorf(analyst.CodeQueryFailed,
			"the statement's plan could not be read, so its cost is not known")
	}

	onlyPeeks, isLimited := true, false
	for _, step := range slices.Concat(compiled.Operations...) {
		operation := strings.ToLower(step.Operation)
		if slices.Contains(writing, operation) {
			return analyst.Errorf(analyst.CodeQueryRefused,
				"only reading is allowed, and the plan has: %s", step.Operation)
		}
		onlyPeeks, isLimited = onlyPeeks && slices.Contains(peeking, operation), isLimited || operation == "limit"
	}
	if scanned := compiled.GlobalStats.BytesAssigned; scanned > e.maxScan && (!onlyPeeks || !isLimited) {
		return analyst.Errorf(analyst.CodeQueryFailed, "the statement could scan %s, and the limit is %s; "+
			"filter on a date or a clustering key", humanize.Bytes(scanned), humanize.Bytes(e.maxScan))
	}
	return nil
}
