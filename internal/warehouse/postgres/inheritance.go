package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// timescaleSchemas hold TimescaleDB's chunks and its other workings, to which it copies a table's grants.
const timescaleSchemas = `'^_timescaledb_'`

// foldChildren shows as one table a parent and those children that are mere parts of it: partitions, TimescaleDB's
// chunks, and tables that inherit from it alone and add no column.
func (c *catalog) foldChildren(ctx context.Context, conn *pgx.Conn) error {
	rows, _ := conn.Query(ctx, `
		WITH RECURSIVE links AS (
			SELECT inhparent AS parent, inhrelid AS child,
				relispartition OR nspname ~ `+timescaleSchemas+` AS keeps_keys,
				relispartition OR count(*) OVER (PARTITION BY inhrelid) = 1 AND NOT EXISTS (
					SELECT FROM pg_attribute
					WHERE attrelid = inhrelid AND attnum > 0 AND attinhcount = 0 AND NOT attisdropped
				) AS is_part
			FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid JOIN pg_namespace n ON n.oid = relnamespace
			WHERE relkind IN ('r', 'p', 'f')
		), descent AS (
			SELECT parent, child, keeps_keys, is_part, 1 AS depth FROM links
			UNION ALL
			SELECT d.parent, l.child, d.keeps_keys AND l.keeps_keys, d.is_part AND l.is_part, depth + 1
			FROM descent d JOIN links l ON l.parent = d.child
		)
		SELECT parent, child, bool_and(keeps_keys), bool_and(is_part) FROM descent GROUP BY 1, 2 ORDER BY max(depth)`)
	var parentOID, childOID uint32
	var keepsKeys, isPart bool
	descendants, wholes := map[*relation][]*relation{}, map[*relation]*relation{}
	_, err := pgx.ForEachRow(rows, []any{&parentOID, &childOID, &keepsKeys, &isPart}, func() error {
		parent, child := c.relations[parentOID], c.relations[childOID]
		if parent == nil || child == nil || parent.shownAs == nil {
			return nil
		}
		descendants[parent] = append(descendants[parent], child)
		parent.keysSpanNoChildren = parent.keysSpanNoChildren || !keepsKeys
		if isPart {
			wholes[child] = parent // The farthest comes last.
		}
		return nil
	})

	estimates := map[*relation]*int64{}
	for parent, below := range descendants {
		estimates[parent] = parent.estimateWith(below)
	}
	for parent, estimate := range estimates {
		parent.RowEstimate = estimate
	}
	for part, whole := range wholes {
		part.shownAs = whole
	}
	return err
}

// estimateWith adds up the rows that a query of the parent reads. Its own count, usually 0, says nothing by itself.
func (r *relation) estimateWith(descendants []*relation) *int64 {
	var sum int64
	known := false
	for _, descendant := range descendants {
		if descendant.RowEstimate != nil {
			sum, known = sum+*descendant.RowEstimate, true
		}
	}
	if !known || r.rowSecurity {
		return nil
	}
	if r.RowEstimate != nil {
		sum += *r.RowEstimate
	}
	return &sum
}
