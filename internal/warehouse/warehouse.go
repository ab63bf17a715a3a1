// Package warehouse is the contract for running read-only SQL on a company's data and reading its catalog.
// Each kind of warehouse is a driver in a package below this one, and registers itself by its URL's scheme.
package warehouse

import (
	"context"
	"time"

	"analyst"
)

const (
	// DefaultTimeout is how long a query may run.
	DefaultTimeout = 30 * time.Second
	// DefaultConnections is how many statements one login runs at once, unless its URL says otherwise.
	DefaultConnections = 8
)

// Config describes one login to a warehouse.
type Config struct {
	// Name is for messages.
	Name     string
	URL      string
	Timezone *time.Location
	Timeout  time.Duration
	// Schema, if set, is where a table that is named without one is looked for.
	Schema string
	// MaxCellBytes, if set, is a lower limit on one value than that on a whole result.
	MaxCellBytes int
	Local        Local
}

// Warehouse is a login to a database. Package warehousetest checks what a driver must do.
type Warehouse interface {
	Dialect() *Dialect
	// Connections is how many statements the login may run at once, of every kind.
	Connections() int
	// Check connects, and so reports an outage or a login that is refused.
	Check(ctx context.Context) error
	// Query runs one statement. A statement that is refused or fails is a Query with its Error set. The returned
	// error is for what is not the statement's fault: an outage, a refused login, budget.ErrNoRoom, or the end of ctx.
	Query(ctx context.Context, sql string) (analyst.Query, error)
	// Catalog returns the tables that the login can read, ordered by name.
	Catalog(ctx context.Context) ([]analyst.Table, error)
	// CatalogVersion is cheap, and changes when the catalog does.
	CatalogVersion(ctx context.Context) (string, error)
	Close()
}

// Dialect is all that other packages may know of a warehouse's SQL.
type Dialect struct {
	Name string
	// Advice tells a model what it would otherwise carry over from other databases.
	Advice string
	// Admit returns the reason for which the guard would refuse a statement, as far as its text alone shows.
	Admit func(sql string) error
	// Syntax is what metrics are compiled through.
	Syntax Syntax

	// FoldCase is set if the case of a name never matters. It puts all but a statement's strings into lower case, and
	// quotes names as standard SQL does.
	FoldCase func(sql string) string
	// Translator is set if PostgreSQL's parser cannot read the dialect as it is, or the warehouse what that writes.
	Translator Translator
	// Fingerprint may be set. It is the same for statements that differ only in spacing, comments and case.
	Fingerprint func(sql string) string
	// DatesAreText says that a date is ISO text, and is compared as text.
	DatesAreText bool
	// NumbersStayWhole says that a condition is 0 or 1, and that neither a sum nor a cast to numeric makes a fraction.
	NumbersStayWhole bool
	// DividesExactly says that 1 / 2 is 0.5.
	DividesExactly bool
	// QuotientsAreRounded says that one has no more decimals than its operands, and that a whole sum stays whole.
	QuotientsAreRounded bool
	// CoercesText says that text is compared with a number as one, and as 0 if it starts with none.
	CoercesText bool
	// KeysAreHints says that the warehouse does not enforce those that it declares.
	KeysAreHints bool
	// RowAddress names the hidden columns that together tell the rows of a stored table apart.
	RowAddress []string
	// DefinitionQuery may be set. It returns a query whose one cell is a view's SELECT, or its CREATE VIEW.
	DefinitionQuery func(view *analyst.Table) string
	// Grants may be set. It tells an operator how to let a login read tables.
	Grants string
}

// Translator carries SQL to the standard form that the checks read and write, and back. See sqltree.Translation.
type Translator interface {
	ToStandard(sql string) string
	StandardName(name string) string
	FromStandard(sql string, originals []string) (string, error)
}

// Cautioner is a Warehouse that can tell an operator what works, but not as they may expect.
type Cautioner interface {
	Cautions(ctx context.Context) []string
}
