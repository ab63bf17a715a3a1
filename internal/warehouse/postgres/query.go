package postgres

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"analyst"
	"analyst/internal/sqltree"
	"analyst/internal/warehouse"
	"analyst/internal/warehouse/postgres/guard"
)

// Query implements warehouse.Warehouse.
func (w *Warehouse) Query(ctx context.Context, sql string) (analyst.Query, error) {
	query := analyst.NewQuery(sql)
	statement, err := guard.Admit(sql)
	if err != nil {
		return warehouse.Record(query, err)
	}
	var started time.Time
	lookUps := &pgx.Batch{}
	queueTableNames(lookUps, statement.Tables, &query.Tables)
	w.queueJudgement(lookUps, statement.Calls)
	if lookUps.Len() == 0 {
		lookUps = nil
	}
	err = w.read(ctx, lookUps, func(ctx context.Context, conn *pgx.Conn) error {
		started = time.Now()
		return w.fetch(ctx, conn, statement, &query)
	})
	if !started.IsZero() {
		query.DurationMS = time.Since(started).Milliseconds()
	}
	if complaint, ok := errors.AsType[*sqlError](err); ok {
		err = complaint.describe(sqltree.Place(statement.Text, int(complaint.Position)))
	}
	return warehouse.Record(query, err)
}

// queueTableNames qualifies the statement's tables as the login's search path does.
func queueTableNames(batch *pgx.Batch, tables []sqltree.Name, qualified *[]string) {
	var bare []string
	for _, table := range tables {
		if table.Schema == "" {
			bare = append(bare, table.Name)
		} else {
			*qualified = append(*qualified, table.Schema+"."+table.Name)
		}
	}
	slices.Sort(*qualified)
	if len(bare) == 0 {
		return
	}
	batch.Queue(`
		SELECT coalesce((pg_identify_object_as_address('pg_class'::regclass, to_regclass(quote_ident(name)), 0)).object_names[1]
			|| '.', '') || name
		FROM unnest($1::text[]) AS name`, bare,
	).Query(func(rows pgx.Rows) (err error) {
		*qualified, err = pgx.AppendRows(*qualified, rows, pgx.RowTo[string])
		slices.Sort(*qualified)
		*qualified = slices.Compact(*qualified)
		return err
	})
}

// queueJudgement has the guard judge every function that the calls could reach. Planning that question takes longer
// than a small query, so a call that passed is trusted for a moment.
func (w *Warehouse) queueJudgement(batch *pgx.Batch, calls []guard.Call) {
	asked := time.Now()
	calls = slices.DeleteFunc(slices.Clone(calls), func(call guard.Call) bool {
		passed, _ := w.passed.Get(call)
		return asked.Sub(passed) < time.Second
	})
	if len(calls) == 0 {
		return
	}
	var schemas, names, syntaxes []string
	for _, call := range calls {
		schemas, names, syntaxes = append(schemas, call.Schema), append(names, call.Name.Name), append(syntaxes, string(call.Syntax))
	}
	// Objects numbered below 16384 came with PostgreSQL; none of its operators has effects.
	batch.Queue(`
		SELECT f.proname, f.provolatile = 'v',
			f.oid >= 16384 AND f.prolang IN (SELECT oid FROM pg_language WHERE lanname IN ('sql', 'plpgsql'))
			AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = f.oid AND deptype = 'e')
		FROM unnest($1::name[], $2::name[], $3::text[]) AS call (schema, name, syntax),
		LATERAL (
			SELECT oid, pronamespace AS namespace, proname, provolatile, prolang FROM pg_proc
			WHERE proname = call.name AND (call.syntax = 'function' OR call.syntax = 'field'
				AND pronargs >= 1 AND pronargs - pronargdefaults <= 1 AND proargtypes[0] <> 'internal'::regtype)
			UNION ALL
			SELECT p.oid, oprnamespace, proname, provolatile, prolang FROM pg_operator o JOIN pg_proc p ON p.oid = oprcode
			WHERE call.syntax = 'operator' AND oprname = call.name AND o.oid >= 16384
			OFFSET 0
		) AS f
		WHERE (SELECT nspname = call.schema OR call.schema = '' AND nspname = ANY (current_schemas(true))
			FROM pg_namespace WHERE oid = f.namespace)`, schemas, names, syntaxes,
	).Query(func(rows pgx.Rows) error {
		functions, err := pgx.CollectRows(rows, pgx.RowToStructByPos[guard.Function])
		if err = cmp.Or(err, guard.Judge(functions)); err == nil {
			for _, call := range calls {
				w.passed.Add(call, asked)
			}
		}
		return err
	})
}

// fetch uses the extended protocol, in which the server too refuses a second statement, and takes values as text.
// The transaction begins and ends in the same round trip. After an error the server skips the rest.
func (w *Warehouse) fetch(ctx context.Context, conn *pgx.Conn, statement *guard.Statement, query *analyst.Query) error {
	sql, limited := withRowLimit(statement)
	running, stop := context.WithCancel(ctx)
	defer stop()
	flight, preceding := &pgconn.Batch{}, 0
	if conn.PgConn().TxStatus() == 'I' {
		flight.ExecParams(begin, nil, nil, nil, nil)
		flight.ExecParams(settings, [][]byte{[]byte(w.timeoutMilliseconds(ctx)), []byte(w.config.Timezone.String())}, nil, nil, nil)
		preceding = 2
	}
	for _, sql := range append([]string{sql}, cleanUp...) {
		flight.ExecParams(sql, nil, nil, nil, nil)
	}
	results := conn.PgConn().ExecBatch(running, flight)
	for i := range preceding + 1 {
		if !results.NextResult() {
			return results.Close()
		}
		if i < preceding {
			results.ResultReader().Read()
		}
	}
	result := results.ResultReader()
	fields := slices.Clone(result.FieldDescriptions())

	var kept warehouse.Collector
	for result.NextRow() {
		if !kept.Add(ctx, result.Values()) {
			break
		}
	}
	abandoned := kept.StoppedEarly() || kept.Truncated() && !limited
	if abandoned {
		stop() // Closing would otherwise download the rest.
	}
	_, err := result.Close()
	err = cmp.Or(err, results.Close())
	if abandoned {
		_ = conn.Close(ctx) // The cancel request may have hit the clean-up.
	} else if err != nil {
		return err
	}
	columns, err := w.columns(ctx, conn, fields)
	if err != nil {
		return err
	}
	return kept.Fill(query, columns)
}
