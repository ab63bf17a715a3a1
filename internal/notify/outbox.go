package notify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/policy"
)

// attempt is one worker's hold on a delivery, with all that decides whether it may be sent.
type attempt struct {
	id     string
	number int
	age    time.Duration
	// reached are the recipients who have it, if only some do.
	reached []string
	// to has no Kind if an operator has deleted it.
	to    Destination
	owner analyst.Identity
	// isActive is about the owner, and isWanted says that their schedule still names the destination.
	isActive, isWanted bool

	investigationID, scheduleID, scheduleName string
	findings                                  []string
	pausedBecause                             string
}

// key tells destinations apart, as keyOfRow does in SQL.
func (a *attempt) key() string { return a.to.Warehouse + "/" + a.to.Name }

const (
	keyOfRow = "warehouse || '/' || destination"
	// waiting is the condition that a delivery is for none of the destinations in $1.
	waiting = "status = 'pending' AND " + keyOfRow + " <> ALL ($1)"
	// held is the fence: a worker whose lease has run out records nothing.
	held = "id = $1 AND attempts = $2 AND status = 'pending'"
)

// untilDue returns how long it is until a delivery is due, and at most longest. It is all that an idle worker asks.
func (d *Dispatcher) untilDue(ctx context.Context, busy []string, longest time.Duration) (time.Duration, error) {
	var wait time.Duration
	err := d.Pool.QueryRow(ctx, `SELECT least(min(next_at) - now(), $2) FROM analyst.deliveries WHERE `+waiting,
		busy, longest).Scan(&wait)
	return wait, err
}

// claim returns nil if nothing is due. If this worker dies, the delivery is due again when the lease ends.
func (d *Dispatcher) claim(ctx context.Context, busy []string) (*attempt, error) {
	var a attempt
	err := d.Pool.QueryRow(ctx, `
		WITH claimed AS (
			UPDATE analyst.deliveries SET attempts = attempts + 1, next_at = now() + $2::interval
			WHERE id = (
				SELECT id FROM analyst.deliveries WHERE `+waiting+` AND next_at <= now()
				ORDER BY next_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
			RETURNING *
		)
		SELECT c.id, attempts, now() - c.created_at, reached,
			c.warehouse, destination, coalesce(kind, ''), coalesce(address, ''), coalesce(secret, ''),
			s.team, s.user_name, s.warehouse, `+policy.IsActive("s")+`, destination = ANY (s.destinations),
			investigation_id, s.id, s.name, r.findings, r.paused_because
		FROM claimed c
		JOIN analyst.runs r USING (investigation_id)
		JOIN analyst.schedules s ON s.id = r.schedule_id
		LEFT JOIN analyst.destinations d ON (d.warehouse, d.name) = (s.warehouse, destination)`, busy, d.Lease,
	).Scan(&a.id, &a.number, &a.age, &a.reached,
		&a.to.Warehouse, &a.to.Name, &a.to.Kind, &a.to.Address, &a.to.Secret,
		&a.owner.Team, &a.owner.User, &a.owner.Warehouse, &a.isActive, &a.isWanted,
		&a.investigationID, &a.scheduleID, &a.scheduleName, &a.findings, &a.pausedBecause)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("claim a delivery: %w", err)
	}
	return &a, nil
}

func (d *Dispatcher) renew(ctx context.Context, a *attempt) error {
	_, err := d.Pool.Exec(ctx, `UPDATE analyst.deliveries SET next_at = now() + $3::interval WHERE `+held,
		a.id, a.number, d.Lease)
	return err
}

// result is what an attempt has come to.
type result struct {
	status  analyst.DeliveryStatus
	reason  string
	retryIn time.Duration
}

// record saves a result. Findings that have arrived are kept for good. Those that have reached nobody are forgotten,
// so that the monitor reports them again.
func (d *Dispatcher) record(ctx context.Context, a *attempt, r result) error {
	batch := &pgx.Batch{}
	hasFindings := len(a.findings) > 0
	if hasFindings {
		// Of two deliveries that end together, the second must see the first.
		batch.Queue(`SELECT FROM analyst.runs WHERE investigation_id = $1 FOR NO KEY UPDATE`, a.investigationID)
	}
	batch.Queue(`
		UPDATE analyst.deliveries
		SET status = $3, error = $4, next_at = now() + $5::interval, reached = $6,
			ended_at = CASE WHEN $3 <> 'pending' THEN now() END
		WHERE `+held, a.id, a.number, string(r.status), analyst.Storable(r.reason), r.retryIn, a.reached)
	if hasFindings {
		const ofRun = `SELECT FROM analyst.deliveries WHERE investigation_id = $1`
		batch.Queue(`
			UPDATE analyst.findings SET carried_by = NULL
			WHERE carried_by = $1 AND EXISTS (`+ofRun+` AND (status = 'delivered' OR reached <> '{}'))`,
			a.investigationID)
		batch.Queue(`
			DELETE FROM analyst.findings WHERE carried_by = $1 AND NOT EXISTS (`+ofRun+` AND status = 'pending')`,
			a.investigationID)
	}
	return d.Pool.SendBatch(ctx, batch).Close()
}
