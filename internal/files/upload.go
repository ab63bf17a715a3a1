package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/store"
)

const (
	partBytes    = 256 << 10
	maxNameBytes = 255
	// maxFiles is for one user, and maxUploads for those of them that no worker has read yet.
	maxFiles, maxUploads = 1000, 16
	// longestUpload is when one that is still unread is taken to have been cut off.
	longestUpload = time.Hour
)

// ErrTooLarge refuses a file.
var ErrTooLarge = analyst.Errorf(analyst.CodeTooLarge,
	"the file is larger than the limit of %d MB", analyst.MaxFileBytes>>20)

var errNoRoom = analyst.Errorf(analyst.CodeTooLarge,
	"your files would pass the limit of %d MB or %d files; delete some, or the sessions that have them",
	analyst.MaxUserFileBytes>>20, maxFiles)

// Limits hold for a person, on all warehouses together.
const samePerson = "team = @team AND user_name = @user"

// Add stores a file as it arrives. If that fails, nothing stays.
func (s *Store) Add(ctx context.Context, who analyst.Identity, name string, content io.Reader) (id string, err error) {
	name = path.Base(strings.ReplaceAll(name, `\`, "/"))
	if err := analyst.ValidateText("name", name, maxNameBytes); err != nil {
		return "", err
	}
	if strings.ContainsFunc(name, unicode.IsControl) {
		return "", analyst.Errorf(analyst.CodeInvalid, "the name has a control character")
	}
	id = store.NewID()
	if err := s.begin(ctx, who, id, name); err != nil {
		return "", err
	}
	if err := s.addParts(ctx, who, id, content); err != nil {
		s.Discard(ctx, who, id)
		return "", err
	}
	return id, nil
}

// Discard deletes an upload that has failed, even if that was because its request ended.
func (s *Store) Discard(ctx context.Context, who analyst.Identity, id string) {
	const patience = 5 * time.Second
	deleting, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	_ = s.Delete(deleting, who, id) // DeleteUnattached makes up for it.
}

func (s *Store) begin(ctx context.Context, who analyst.Identity, id, name string) error {
	var files, uploads int
	err := s.pool.QueryRow(ctx, `
		WITH own AS (
			SELECT count(*) AS files, count(*) FILTER (WHERE tables IS NULL) AS uploads
			FROM analyst.files WHERE `+samePerson+`
		), added AS (
			INSERT INTO analyst.files (id, team, user_name, warehouse, name)
			SELECT @id, @team, @user, @warehouse, @name FROM own WHERE files < @max_files AND uploads < @max_uploads
		)
		SELECT files, uploads FROM own`,
		store.Args(who, pgx.NamedArgs{"id": id, "name": name, "max_files": maxFiles, "max_uploads": maxUploads}),
	).Scan(&files, &uploads)
	switch {
	case err != nil:
		return fmt.Errorf("add a file: %w", err)
	case files >= maxFiles:
		return errNoRoom
	case uploads >= maxUploads:
		return analyst.Errorf(analyst.CodeTooManyQueued, "you have %d uploads under way; wait for them to end", uploads)
	}
	return nil
}

// addParts counts each part against the user's limit as it comes, so uploads at the same time see each other.
func (s *Store) addParts(ctx context.Context, who analyst.Identity, id string, content io.Reader) error {
	var part bytes.Buffer
	for number, total := 0, int64(0); ; number++ {
		part.Reset()
		length, err := io.CopyN(&part, content, partBytes)
		total += length
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return analyst.Errorf(analyst.CodeInvalid, "the upload was cut off after %d bytes", total)
		case total == 0:
			return analyst.Errorf(analyst.CodeInvalid, "the file is empty; send its bytes as the request's body")
		case total > analyst.MaxFileBytes:
			return ErrTooLarge
		case length == 0:
			return nil
		}

		added, err := s.pool.Exec(ctx, `
			WITH grown AS (
				UPDATE analyst.files SET bytes = bytes + @length
				WHERE id = @id AND (SELECT sum(bytes) FROM analyst.files WHERE `+samePerson+`) + @length <= @limit
				RETURNING id
			)
			INSERT INTO analyst.file_parts SELECT id, @number, @content FROM grown`,
			store.Args(who, pgx.NamedArgs{
				"id": id, "number": number, "content": part.Bytes(),
				"length": length, "limit": analyst.MaxUserFileBytes,
			}))
		if err != nil {
			return fmt.Errorf("add a file: %w", err)
		}
		if added.RowsAffected() == 0 {
			return errNoRoom
		}
	}
}
