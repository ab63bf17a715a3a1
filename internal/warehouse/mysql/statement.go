package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	client "github.com/go-sql-driver/mysql"

	"analyst"
	"analyst/internal/warehouse/remote"
)

// quotientDecimals are added to those of a dividend. With the server's 4, one in 30,000 is 0.0000.
const quotientDecimals = 16

// Run implements remote.Engine.
func (e *engine) Run(
	ctx context.Context, conn *sql.Conn, statement string, limit time.Duration, read remote.Reader,
) error {
	its, err := e.connector.wireOf(conn)
	if err != nil {
		return err
	}
	if err = e.prepare(ctx, conn, its, limit); err == nil {
		err = read.From(ctx, conn, statement)
	}

	switch {
	case its.overflowed():
		_ = e.kill(ctx, its)
		return remote.ErrTooLarge
	case err != nil && ctx.Err() != nil:
		return cmp.Or(e.kill(ctx, its), err)
	}
	// One of the warehouse's own functions may have taken a lock, which would outlive the statement.
	_, _ = conn.ExecContext(ctx, "DO release_all_locks()")
	return err
}

// prepare sets the session anew each time, since one of the warehouse's own functions may have changed it.
func (e *engine) prepare(ctx context.Context, conn *sql.Conn, its *wire, limit time.Duration) error {
	if its.id == 0 {
		if err := conn.QueryRowContext(ctx, "SELECT connection_id(), @@hostname").Scan(&its.id, &its.host); err != nil {
			return err
		}
	}
	// It must be the session that is read-only: DROP TABLE commits a read-only transaction, and then goes ahead.
	if _, err := conn.ExecContext(ctx, "SET SESSION TRANSACTION READ ONLY"); err != nil {
		return err
	}
	_, err := conn.ExecContext(ctx, "SET NAMES utf8mb4, SESSION "+strings.Join(e.variables(limit), ", SESSION "))
	return err
}

func (e *engine) variables(limit time.Duration) []string {
	known := e.server.Load()
	zone := time.Now().In(e.config.Timezone).Format("-07:00")
	if known.hasZone {
		zone = e.config.Timezone.String()
	}
	variables := []string{
		"sql_mode = " + quoting.Literal(known.mode),
		"time_zone = " + quoting.Literal(zone),
		"autocommit = 1",
		// The server's own values for these would cut a result short in silence.
		fmt.Sprint("sql_select_limit = ", uint64(math.MaxUint64)),
		fmt.Sprint("group_concat_max_len = ", analyst.MaxKeptBytes+1),
		fmt.Sprint("div_precision_increment = ", quotientDecimals),
	}
	if e.settings.maxJoinSize > 0 {
		variables = append(variables, fmt.Sprint("max_join_size = ", e.settings.maxJoinSize))
	}

	// At its limit of 1,000 rounds, MariaDB ends a recursion with only a warning. The deadline is our limit.
	const rounds = math.MaxUint32
	if known.isMariaDB {
		return append(variables,
			fmt.Sprintf("max_statement_time = %f", limit.Seconds()), fmt.Sprint("max_recursive_iterations = ", rounds))
	}
	return append(variables,
		fmt.Sprint("max_execution_time = ", limit.Milliseconds()), fmt.Sprint("cte_max_recursion_depth = ", rounds))
}

// kill stops a statement, which goes on running when its client hangs up. KILL QUERY would miss one that is still on
// its way, but is the safer once the reply has begun: a MySQL connection that is killed as it writes can garble the next.
func (e *engine) kill(ctx context.Context, its *wire) error {
	command := "KILL CONNECTION "
	if its.replied.Load() > 0 {
		command = "KILL QUERY "
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), remote.StopTimeout)
	defer cancel()
	conn, err := e.spare.Conn(ctx)
	if err == nil {
		defer conn.Close()
		var host string
		// Behind a balancer, the number may be that of somebody's connection to another server.
		if err = conn.QueryRowContext(ctx, "SELECT @@hostname").Scan(&host); err == nil && host == its.host {
			_, err = conn.ExecContext(ctx, fmt.Sprint(command, its.id))
		}
	}
	if _, answered := errors.AsType[*client.MySQLError](err); err != nil && !answered {
		return remote.ErrNoAnswer
	}
	return nil
}
