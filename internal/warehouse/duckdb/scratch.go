package duckdb

import (
	"context"
	"errors"
	"os"
	"slices"

	"analyst"
	"analyst/internal/sandbox"
	"analyst/internal/warehouse"
)

// maxFileColumns bounds the description of a file, which every attempt of its session holds.
const maxFileColumns = 2000

// Scratch implements warehouse.Scratch. Each statement gets a database of its own, with only the tables that it names.
type Scratch struct {
	config warehouse.Config
	files  *fileCache
}

// NewScratch takes the time zone, the timeout and the children from a configuration.
func NewScratch(config warehouse.Config) *Scratch {
	config.Name = "scratch"
	return &Scratch{config, &fileCache{config: config, entries: map[string]*cachedFile{}}}
}

// Close removes the copies of users' files.
func (s *Scratch) Close() { s.files.close() }

// Read implements warehouse.Scratch.
func (s *Scratch) Read(ctx context.Context, file warehouse.Attachment) ([]analyst.Table, error) {
	made, release, err := s.files.get(ctx, file)
	if failure, ok := errors.AsType[*unreadable](err); ok {
		return nil, analyst.Errorf(analyst.CodeInvalid, "%v", failure)
	}
	if err != nil {
		return nil, err
	}
	defer release()
	columns := 0
	for _, t := range made.Tables {
		columns += len(t.Columns)
	}
	if columns > maxFileColumns {
		return nil, analyst.Errorf(analyst.CodeInvalid, "%s has %d columns in all; the limit is %d",
			file.Name, columns, maxFileColumns)
	}
	return made.catalog(), nil
}

// workspace is the store of one scratch statement, and of the probes that check it.
type workspace struct {
	edition  *edition
	releases []func()
}

func (w *workspace) current(context.Context) (*edition, error) { return w.edition, nil }

func (w *workspace) failedToOpen(_ *edition, message string) error {
	return analyst.Errorf(analyst.CodeQueryFailed, "the tables of this query could not be loaded: %s", message)
}

func (w *workspace) close() {
	for _, release := range w.releases {
		release()
	}
	w.releases = nil
}

// Open implements warehouse.Scratch.
func (s *Scratch) Open(ctx context.Context, session warehouse.Session, sql string) (warehouse.Warehouse, error) {
	named, err := s.namesIn(ctx, sql)
	if err != nil {
		return nil, err
	}
	space := &workspace{}
	if err = s.addFiles(ctx, space, session.Files, named); err == nil {
		err = s.addResults(ctx, space, session, named)
	}
	if err != nil {
		space.close()
		return nil, err
	}
	return &Warehouse{config: s.config, store: space}, nil
}

func (s *Scratch) namesIn(ctx context.Context, sql string) (names []string, err error) {
	statement, err := admit(sql)
	if err != nil {
		return nil, err
	}
	empty := &workspace{edition: &edition{isOwn: true}}
	err = (&Warehouse{config: s.config, store: empty}).with(ctx, empty.edition, func(child *sandbox.Child) error {
		limited, cancel := withTimeout(ctx, s.config)
		defer cancel()
		named, err := parse(limited, child, statement)
		for _, r := range named {
			names = append(names, r.name)
		}
		return classify(err, child)
	})
	slices.Sort(names)
	return slices.Compact(names), err
}

func (s *Scratch) addFiles(ctx context.Context, space *workspace, files []warehouse.Attachment, named []string) error {
	described := make([]analyst.File, len(files))
	for i, file := range files {
		described[i] = file.File
	}
	allNames := analyst.SessionTableNames(described)

	var databases []imported
	var names [][]string
	for i, file := range files {
		if !slices.ContainsFunc(allNames[i], func(name string) bool { return slices.Contains(named, name) }) {
			continue
		}
		made, release, err := s.files.get(ctx, file)
		if failure, ok := errors.AsType[*unreadable](err); ok {
			return analyst.Errorf(analyst.CodeQueryFailed, "%v", failure)
		} else if err != nil {
			return err
		}
		space.releases = append(space.releases, release)
		isSame := func(now table, atUpload analyst.Table) bool { return now.Name == atUpload.Name }
		if !slices.EqualFunc(made.Tables, file.Tables, isSame) {
			return analyst.Errorf(analyst.CodeQueryFailed, "%s now gives other tables; attach it again", file.Name)
		}
		databases, names = append(databases, made), append(names, allNames[i])
	}
	space.edition = mount(databases, names)
	space.edition.hint = listTables(append(slices.Concat(allNames...), "q1, q2, … (this session's results)")) +
		". The warehouse's are not here: query them first, and read the result."
	return nil
}

func (s *Scratch) addResults(ctx context.Context, space *workspace, session warehouse.Session, named []string) error {
	ids := slices.DeleteFunc(slices.Clone(named), func(name string) bool { return !analyst.IsQueryID(name) })
	if len(ids) == 0 {
		return nil
	}
	parent, err := s.config.Local.Children.Folder()
	if err != nil {
		return s.config.Unavailable(err.Error())
	}
	folder, err := os.MkdirTemp(parent, "results-")
	if err != nil {
		return s.config.Unavailable(err.Error())
	}
	space.releases = append(space.releases, func() { _ = os.RemoveAll(folder) }) // It goes with its parent at last.

	for _, id := range ids {
		if err := s.addResult(ctx, space.edition, session, id, folder); err != nil {
			return err
		}
	}
	return nil
}
