package export

import (
	"bufio"
	"bytes"
	"cmp"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"analyst"
	"analyst/internal/markdown"
)

// htmlCellBytes keeps one cell from filling a printed page.
const htmlCellBytes = 1000

//go:embed report.html
var reportHTML string

var reportTemplate = template.Must(template.New("").Funcs(template.FuncMap{
	"markdown": renderMarkdown, "trim": strings.TrimSpace,
}).Parse(reportHTML))

// SVGs are an answer's charts, laid out for paper and for a phone.
type SVGs struct{ Wide, Narrow [][]byte }

type htmlFigure struct {
	Title  string
	Wide   template.URL
	Narrow template.Srcset
}

// HTML writes an answer as one file that loads nothing, runs nothing and prints well.
func HTML(to io.Writer, answer analyst.Excerpt, svgs SVGs, source analyst.RowSource) error {
	var figures []htmlFigure
	for i, chart := range answer.Charts {
		wide, narrow := dataURL(svgs.Wide[i]), dataURL(svgs.Narrow[i])
		figures = append(figures, htmlFigure{chart.Title, template.URL(wide), template.Srcset(narrow)})
	}

	out := bufio.NewWriter(to)
	err := reportTemplate.ExecuteTemplate(out, "answer", answerFields(answer, figures))
	for _, query := range answer.Queries {
		if err == nil {
			err = source.UseRows(query, func(rows iter.Seq[analyst.Row]) error {
				return writeQuery(out, query, rows, min(query.RowCount, analyst.MaxShownRows))
			})
		}
	}
	return cmp.Or(err, reportTemplate.ExecuteTemplate(out, "end", nil), out.Flush())
}

func answerFields(answer analyst.Excerpt, figures []htmlFigure) map[string]any {
	explained := analyst.Investigation{Summary: analyst.Summary{Outcome: answer.Outcome}, Changes: answer.Changes}
	return map[string]any{
		"Title": cmp.Or(answer.Question, answer.InWords(), "The result of a query"), "Of": answer, "Figures": figures,
		"Answer": markdown.MarkedAnswer(answer.Outcome), "Legend": markdown.Legend(answer.Outcome),
		"Drivers": Drivers(explained),
	}
}

func dataURL(svg []byte) string {
	return "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg)
}

type htmlCell struct {
	Text             string
	IsNumber, IsNull bool
}

func writeQuery(out io.Writer, query analyst.Query, rows iter.Seq[analyst.Row], count int) error {
	cells := func(yield func([]htmlCell) bool) {
		for row := range rows {
			shown := make([]htmlCell, len(row))
			for i, cell := range row {
				column := query.Columns[i]
				shown[i] = htmlCell{cellText(column, cell, htmlCellBytes), column.IsNumeric(), cell == nil}
			}
			if !yield(shown) {
				return
			}
		}
	}
	return reportTemplate.ExecuteTemplate(out, "query", map[string]any{
		"Query": &query, "Rows": iter.Seq[[]htmlCell](cells),
		"Count": describeShown(query, count),
	})
}

// markdownToHTML shows HTML as text and an image as its description, as the page does.
var markdownToHTML = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
		parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
	)),
	goldmark.WithExtensions(extension.Table),
	goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(noImages{}, 0))),
)

func without(parsers []util.PrioritizedValue, unwanted any) []util.PrioritizedValue {
	return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool { return p.Value == unwanted })
}

type noImages struct{}

func (noImages) RegisterFuncs(to renderer.NodeRendererFuncRegisterer) {
	to.Register(ast.KindImage, func(util.BufWriter, []byte, ast.Node, bool) (ast.WalkStatus, error) {
		return ast.WalkContinue, nil
	})
}

func renderMarkdown(text string) (template.HTML, error) {
	var rendered bytes.Buffer
	err := markdownToHTML.Convert([]byte(text), &rendered)
	return template.HTML(rendered.String()), err
}
