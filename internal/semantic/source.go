package semantic

import (
	"slices"
	"strings"
	"sync"

	"analyst"
)

// source is a table that the login can read, as metrics see it.
type source struct {
	name  string
	table *analyst.Table
	// from is its SQL in a FROM clause.
	from string
	// prefixes are the entities by which its own dimensions are named.
	prefixes   []string
	columns    []*column
	links      []*link
	quotesText bool
	// hasShortNames lets a dimension two joins away go without the first, where that is unambiguous.
	hasShortNames bool
	// attributes has all that its rows can be grouped by, by name. It must not be called before all links are made.
	attributes func() map[string]*attribute
}

func (b *binder) newSource(name string, table *analyst.Table) *source {
	s := &source{name: name, table: table, from: table.SQLName, quotesText: b.layer.quotesText()}
	s.attributes = sync.OnceValue(s.reach)
	return s
}

// column is a dimension or an entity of a source.
type column struct {
	Dimension
	isEntity bool
	role     Role
	// finest is the finest grain of a time that can be asked for. Its Grain is the one that calendars step in.
	finest Grain
	// stored is nil if it is an expression.
	stored *analyst.TableColumn
	// isKey marks a table's column that an entity stands for.
	isKey bool
}

// kind is empty if it is not known.
func (c *column) kind() analyst.Kind {
	switch {
	case c.stored == nil:
		return ""
	case strings.HasPrefix(c.stored.Type, "bool"): // SQLite has no such kind, but knows TRUE.
		return analyst.KindBoolean
	}
	return c.stored.Kind
}

// link is a join that finds at most one row, and so cannot fan out.
type link struct {
	name string
	to   *source
	// keys pairs the SQL of the two sides.
	keys [][2]string
}

// attribute is a column that a source has, or reaches by up to two links.
type attribute struct {
	*column
	// name is the one under which it is listed.
	name  string
	path  []*link
	owner *source
	// rival is another source that the same name leads to, which makes it ambiguous.
	rival *source
}

func (s *source) column(name string) *column {
	i := slices.IndexFunc(s.columns, func(c *column) bool { return c.Name == name })
	if i < 0 {
		return nil
	}
	return s.columns[i]
}

// validity returns the ends of the time in which a row holds, or nil if rows always hold.
func (s *source) validity() (from, to *column) {
	for _, c := range s.columns {
		if c.ValidFrom {
			from = c
		}
		if c.ValidTo {
			to = c
		}
	}
	if from == nil || to == nil {
		return nil, nil
	}
	return from, to
}

func (s *source) reach() map[string]*attribute {
	reached := map[string]*attribute{}
	add := func(owner *source, path []*link, names ...string) {
		for _, c := range owner.columns {
			if c.isEntity && slices.Contains(names, c.Name) {
				continue
			}
			name := strings.Join(append(slices.Clip(names), c.Name), separator)
			known := reached[name]
			if known == nil {
				reached[name] = &attribute{column: c, name: name, path: path, owner: owner}
			} else if len(known.path) == len(path) {
				known.rival = owner
			}
		}
	}

	for _, c := range s.columns {
		if c.isEntity {
			reached[c.Name] = &attribute{column: c, name: c.Name, owner: s}
		}
	}
	for _, prefix := range s.prefixes {
		add(s, nil, prefix)
	}
	for _, first := range s.links {
		add(first.to, []*link{first}, first.name)
	}
	for _, path := range s.secondHops() {
		add(path[1].to, path, path[0].name, path[1].name)
	}
	if s.hasShortNames {
		s.addShortNames(reached)
	}
	return reached
}

func (s *source) secondHops() (paths [][]*link) {
	for _, first := range s.links {
		for _, second := range first.to.links {
			// Models that share an entity link both ways, so the way back is no new row. A foreign key never is.
			goesBack := !s.hasShortNames && (second.name == first.name || second.to == s)
			if !goesBack {
				paths = append(paths, []*link{first, second})
			}
		}
	}
	return paths
}

// addShortNames lets order lines and orders both be grouped by customer__region, and so stand side by side.
func (s *source) addShortNames(reached map[string]*attribute) {
	uses := map[string]int{}
	for _, prefix := range s.prefixes {
		uses[prefix]++
	}
	for _, first := range s.links {
		uses[first.name]++
	}
	for _, path := range s.secondHops() {
		uses[path[1].name]++
	}

	short := map[string]*attribute{}
	for name, a := range reached {
		_, rest, _ := strings.Cut(name, separator)
		isFarDimension := len(a.path) == 2 && uses[a.path[1].name] == 1
		isFarKey := len(a.path) == 1 && a.isEntity && uses[rest] == 1
		if (isFarDimension || isFarKey) && reached[rest] == nil {
			short[rest] = a
		}
	}
	for name, a := range short {
		a.name = name
		reached[name] = a
	}
}
