package api

import (
	"cmp"
	"context"

	"analyst"
	"analyst/internal/ledger"
)

// addEmails sets a field of each item to the verified email of the user whom it names, where there is one.
func addEmails[T any](
	ctx context.Context, s *Server, items []T, named func(*T) (team, user string, field *string),
) error {
	people, fields := make([]analyst.Identity, len(items)), make([]*string, len(items))
	for i := range items {
		people[i].Warehouse = callerOf(ctx).Warehouse
		people[i].Team, people[i].User, fields[i] = named(&items[i])
	}
	emails, err := s.People.Emails(ctx, people)
	for i, field := range fields {
		*field = cmp.Or(emails[people[i]], *field)
	}
	return err
}

func authorOfMemory(m *analyst.Memory) (string, string, *string) {
	return m.Team, m.Author, &m.AuthorEmail
}

func authorOfReview(r *analyst.Review) (string, string, *string) { return r.Team, r.Author, &r.Author }

func spender(row *analyst.Spending) (string, string, *string) { return row.Team, row.User, &row.Email }

func (s *Server) nameAuthor(ctx context.Context, answer *ledger.Excerpt) error {
	author, err := s.People.Find(ctx, answer.Of.Owner)
	answer.Author = cmp.Or(author.Email, answer.Author)
	return err
}
