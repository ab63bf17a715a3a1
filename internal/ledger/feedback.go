package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/policy"
	"analyst/internal/store"
)

var errNoReview = analyst.Errorf(analyst.CodeNotFound, "there is no such answer with feedback")

const (
	feedbackColumns = "verdict, comment, resolved, given_at"
	// underReview is all that admins can see of other people's answers.
	underReview = `analyst.feedback JOIN analyst.investigations ON id = investigation_id WHERE ` + policy.Reviews
)

// GiveFeedback sets the feedback on one of who's answers, and reports whether its verdict is new.
// A change opens it again for the admins.
func (l *Ledger) GiveFeedback(
	ctx context.Context, who analyst.Identity, id string, verdict analyst.Verdict, comment string,
) (f analyst.Feedback, isNew bool, err error) {
	if comment = strings.TrimSpace(comment); comment != "" {
		if err := analyst.ValidateText("comment", comment, analyst.MaxNoteBytes); err != nil {
			return f, false, err
		}
	}
	if err := l.mustHaveEnded(ctx, who, id); err != nil {
		return f, false, err
	}
	err = l.pool.QueryRow(ctx, `
		INSERT INTO analyst.feedback (investigation_id, verdict, comment)
		SELECT id, @verdict, @comment `+ownInvestigation+`
		ON CONFLICT (investigation_id) DO UPDATE
		SET verdict = @verdict, comment = @comment, given_at = now(),
			resolved = feedback.resolved AND (feedback.verdict, feedback.comment) = (@verdict, @comment)
		RETURNING `+feedbackColumns+`,
			NOT EXISTS (SELECT FROM analyst.feedback WHERE investigation_id = @id AND verdict = @verdict)`,
		store.Args(who, pgx.NamedArgs{"id": id, "verdict": string(verdict), "comment": comment}),
	).Scan(&f.Verdict, &f.Comment, &f.Resolved, &f.GivenAt, &isNew)
	if errors.Is(err, pgx.ErrNoRows) {
		return f, false, ErrNotFound
	}
	f.GivenAt = f.GivenAt.UTC()
	return f, isNew, err
}

// WithdrawFeedback closes one of who's answers to the admins again.
func (l *Ledger) WithdrawFeedback(ctx context.Context, who analyst.Identity, id string) error {
	if _, err := l.Summary(ctx, who, id); err != nil {
		return err
	}
	_, err := l.pool.Exec(ctx, `DELETE FROM analyst.feedback WHERE investigation_id = $1`, id)
	return err
}

// ReviewFilter narrows a list of reviews. Its zero value matches all.
type ReviewFilter struct {
	Verdict  analyst.Verdict
	OnlyOpen bool
}

// Reviews returns a page of the answers that have feedback, the latest feedback first, and the next page's cursor.
func (l *Ledger) Reviews(
	ctx context.Context, who analyst.Caller, filter ReviewFilter, page store.Page,
) ([]analyst.Review, string, error) {
	before, err := page.Before()
	if err := cmp.Or(policy.MayReview(who), err); err != nil {
		return nil, "", err
	}
	rows, _ := l.pool.Query(ctx, `
		SELECT `+summaryColumns+`, `+feedbackColumns+` FROM `+underReview+`
		AND (given_at, investigation_id) < (@at, @id) AND @verdict IN ('', verdict) AND NOT (@open AND resolved)
		ORDER BY given_at DESC, investigation_id DESC LIMIT @limit`,
		policy.Args(who, pgx.NamedArgs{
			"at": before.At, "id": before.ID, "limit": page.Limit + 1,
			"verdict": string(filter.Verdict), "open": filter.OnlyOpen,
		}))
	found, err := pgx.CollectRows(rows, rowToReview)
	if err != nil {
		return nil, "", fmt.Errorf("list reviews: %w", err)
	}
	found, next := store.Cut(page, found, func(r analyst.Review) store.Position {
		return store.Position{At: r.GivenAt, ID: r.ID}
	})
	return found, next, nil
}

func rowToReview(row pgx.CollectableRow) (analyst.Review, error) {
	var f analyst.Feedback
	s, err := scanSummary(row, &f.Verdict, &f.Comment, &f.Resolved, &f.GivenAt)
	f.GivenAt = f.GivenAt.UTC()
	return analyst.Review{
		ID: s.ID, Author: s.Owner.User, Team: s.Owner.Team, Question: s.Question, SQL: s.SQL,
		Computation: s.Computation, Outcome: s.Outcome, Feedback: f,
	}, err
}

func checkReviewer(who analyst.Caller, id string) error {
	if err := policy.MayReview(who); err != nil || store.IsID(id) {
		return err
	}
	return errNoReview
}

// UnderReview returns an answer that has feedback, as a link to it would show it.
func (l *Ledger) UnderReview(ctx context.Context, who analyst.Caller, id string) (Excerpt, error) {
	if err := checkReviewer(who, id); err != nil {
		return Excerpt{}, err
	}
	return l.excerpt(ctx, underReview+` AND id = @id`, policy.Args(who, pgx.NamedArgs{"id": id}), errNoReview)
}

// Resolve records whether an admin has dealt with an answer's feedback.
func (l *Ledger) Resolve(ctx context.Context, who analyst.Caller, id string, resolved bool) error {
	if err := checkReviewer(who, id); err != nil {
		return err
	}
	tag, err := l.pool.Exec(ctx, `
		UPDATE analyst.feedback SET resolved = @resolved
		WHERE investigation_id = (SELECT id FROM `+underReview+` AND id = @id)`,
		policy.Args(who, pgx.NamedArgs{"id": id, "resolved": resolved}))
	if err == nil && tag.RowsAffected() == 0 {
		return errNoReview
	}
	return err
}
