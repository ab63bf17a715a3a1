package duckdb

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/sqltext"
	"analyst/internal/sqltree"
	"analyst/internal/warehouse"
)

var dialect = &warehouse.Dialect{
	Name: "DuckDB",
	Advice: "It is close to PostgreSQL, but 1/2 is 0.5 (// truncates), a cast to an integer rounds, and a bare " +
		"DECIMAL has 3 decimals. Use strftime and strptime; there is no to_char. Files cannot be read in SQL.",
	Admit: func(sql string) error {
		_, err := admit(sql)
		return err
	},
	Syntax:         syntax(),
	FoldCase:       standard,
	Fingerprint:    standard,
	DividesExactly: true,
	RowAddress:     []string{"rowid"},
	DefinitionQuery: func(view *analyst.Table) string {
		return fmt.Sprintf("SELECT sql FROM duckdb_views() WHERE schema_name = %s AND view_name = %s",
			literal(view.Schema), literal(view.Name))
	},
}

func syntax() warehouse.Syntax {
	syntax := warehouse.StandardSyntax()
	syntax.Name = sqlName
	syntax.Days = func(first, last string) string {
		return fmt.Sprintf("SELECT CAST(unnest(generate_series(CAST(%s AS timestamp), CAST(%s AS timestamp), "+
			"INTERVAL '1 day')) AS date) AS calendar_day", first, last)
	}
	standardPercentile := syntax.Percentile
	syntax.Percentile = func(expression string, fraction float64, discrete bool) string {
		if !discrete {
			expression = syntax.ToFraction(expression) // Between two decimals, it would round to their scale.
		}
		return standardPercentile(expression, fraction, discrete)
	}
	return syntax
}

func literal(text string) string { return sqltext.Quote("'", text) }

func identifier(name string) string { return sqltext.Quote(`"`, name) }

var (
	plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	// ownKeywords are those that PostgreSQL does not reserve.
	ownKeywords = strings.Fields("anti asof at by columns describe generated glob lambda map pivot pivot_longer " +
		"pivot_wider positional qualify semi show struct summarize try_cast tuple unpack unpivot")
)

// sqlName quotes a name only if it must be. Its case never matters.
func sqlName(name string) string {
	lower := strings.ToLower(name)
	if plainName.MatchString(name) && !sqltree.IsKeyword(lower) && !slices.Contains(ownKeywords, lower) {
		return name
	}
	return identifier(name)
}

// standard writes a statement so that PostgreSQL's parser reads it, and DuckDB still runs its parts.
func standard(sql string) string {
	tokens, err := lexer.OneStatement(sql)
	if err != nil {
		return sql
	}
	return strings.TrimSpace(standardTokens(tokens.Longhand()).String())
}

func standardTokens(tokens sqltext.Tokens) (written sqltext.Tokens) {
	for i := 0; i < len(tokens); i++ {
		token, next := tokens[i], tokens.At(i+1)
		if token.Space != "" {
			token.Space = " "
		}
		switch {
		case token.Is("interval") && next.Kind == sqltext.Number && tokens.At(i+2).Kind == sqltext.Word:
			token.Text = "interval " + literal(next.Text+" "+strings.ToLower(tokens[i+2].Text))
			i += 2
		case token.Is("try_cast"):
			token.Text = "cast" // A probe may then fail, and says so.
		case token.Kind == sqltext.QuotedName:
			token.Text = identifier(strings.ToLower(token.Name()))
		case token.Kind == sqltext.Word:
			token.Text = strings.ToLower(token.Text)
		}
		token.Inside = standardTokens(token.Inside)
		written = append(written, token)
	}
	return written
}

// kindOf reads the name of a type, such as DECIMAL(18,2) or INTEGER[].
func kindOf(sqlType string) (kind analyst.Kind, isWhole bool) {
	name, _, _ := strings.Cut(sqlType, "(")
	switch {
	case strings.HasSuffix(sqlType, "]"):
	case strings.HasSuffix(name, "INT"), strings.HasSuffix(name, "INTEGER"), name == "BIGNUM":
		return analyst.KindNumber, true
	case name == "DECIMAL", name == "DOUBLE", name == "FLOAT":
		return analyst.KindNumber, strings.HasSuffix(sqlType, ",0)")
	case strings.HasPrefix(name, "VARCHAR"), name == "ENUM":
		return analyst.KindText, false
	case name == "BOOLEAN":
		return analyst.KindBoolean, false
	case name == "DATE":
		return analyst.KindDate, false
	case strings.HasPrefix(name, "TIMESTAMP"):
		return analyst.KindTimestamp, false
	case strings.HasPrefix(name, "TIME"):
		return analyst.KindTime, false
	case name == "INTERVAL":
		return analyst.KindInterval, false
	}
	return analyst.KindOther, false
}

// typeName is in lower case, as other warehouses write theirs, unless it has names or values in it.
func typeName(sqlType string) string {
	const longest = 200
	if strings.Contains(sqlType, "STRUCT(") || strings.Contains(sqlType, "'") {
		return analyst.Clip(sqlType, longest)
	}
	return strings.ToLower(sqlType)
}
