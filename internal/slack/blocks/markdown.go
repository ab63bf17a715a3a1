package blocks

import (
	"bufio"
	"fmt"
	"html"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tableast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	markdownhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// withoutLinks knows no links, images or HTML, so they stay as they were written. So does a mark such as [untraced],
// whatever follows it.
var withoutLinks = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 1),
			util.Prioritized(parser.NewThematicBreakParser(), 2),
			util.Prioritized(parser.NewListParser(), 3),
			util.Prioritized(parser.NewListItemParser(), 4),
			util.Prioritized(parser.NewCodeBlockParser(), 5),
			util.Prioritized(parser.NewATXHeadingParser(), 6),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
			util.Prioritized(parser.NewBlockquoteParser(), 8),
			util.Prioritized(parser.NewParagraphParser(), 9),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(parser.NewEmphasisParser(), 2),
		),
	)),
	goldmark.WithExtensions(extension.Table),
).Parser()

const listIndent = "    "

// prose writes Markdown to a page, and stops for good at the first part that would take the page past its limit.
type prose struct {
	*page
	limit int
	// tablesAsText is set once the message has the one table that Slack allows it.
	tablesAsText bool

	source []byte
	// bullet goes before the next line.
	bullet string

	firstParagraph  string
	hasTable, isCut bool
}

func (p *prose) room() int { return p.limit - p.used }

func (p *prose) write(markdown string) {
	p.source = []byte(markdown)
	for node := withoutLinks.Parse(text.NewReader(p.source)).FirstChild(); node != nil; node = node.NextSibling() {
		if _, isAfterHeading := node.PreviousSibling().(*ast.Heading); !isAfterHeading && !p.isCut {
			p.wantsGap = true
		}
		p.writeBlock(node, "")
	}
}

func (p *prose) writeBlock(node ast.Node, indent string) {
	if p.isCut {
		return
	}
	switch node := node.(type) {
	case *ast.Heading:
		p.writeLine(p.inline(node, style{Bold: true}))
	case *ast.Paragraph, *ast.TextBlock:
		runs := p.inline(node, style{})
		if p.firstParagraph == "" {
			p.firstParagraph = textOf(runs)
		}
		p.writeLine(runs)
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		p.code(p.fit(string(node.Lines().Value(p.source)), p.room()))
	case *ast.List:
		p.writeList(node, indent)
	case *tableast.Table:
		p.writeTable(p.readTable(node))
	default:
		for child := node.FirstChild(); child != nil; child = child.NextSibling() {
			p.writeBlock(child, indent)
		}
	}
}

func (p *prose) writeList(list *ast.List, indent string) {
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		p.bullet = indent + "• "
		if list.IsOrdered() {
			p.bullet = fmt.Sprintf("%s%d. ", indent, number)
		}
		p.writeBlock(item, indent+listIndent)
		number++
	}
	p.bullet = ""
}

func (p *prose) writeLine(runs []run) {
	kept := len(p.fit(textOf(runs), p.room()-len(p.bullet)))
	if kept == 0 {
		return
	}
	p.line(run{text: p.bullet})
	p.bullet = ""
	for _, r := range runs {
		r.text = r.text[:min(kept, len(r.text))]
		kept -= len(r.text)
		p.add(r)
	}
}

func (p *prose) fit(text string, room int) string {
	p.isCut = p.isCut || len(text) > room
	return wholeSentences(text, room)
}

func (p *prose) inline(parent ast.Node, outer style) (runs []run) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		inner := outer
		switch node := node.(type) {
		case *ast.Text:
			runs = append(runs, run{p.read(node), outer})
		case *ast.CodeSpan:
			inner.Code = true
		case *ast.Emphasis:
			inner.Italic = outer.Italic || node.Level == 1
			inner.Bold = outer.Bold || node.Level > 1
		}
		runs = append(runs, p.inline(node, inner)...)
	}
	return runs
}

// read resolves escapes and entities, which goldmark does only on its way to HTML.
func (p *prose) read(node *ast.Text) string {
	value := node.Value(p.source)
	if node.IsRaw() {
		return string(value)
	}
	var escaped strings.Builder
	out := bufio.NewWriterSize(&escaped, len(value)+1)
	markdownhtml.DefaultWriter.Write(out, value)
	if node.SoftLineBreak() || node.HardLineBreak() {
		_ = out.WriteByte('\n')
	}
	_ = out.Flush() // A Builder never fails.
	return html.UnescapeString(escaped.String())
}

func textOf(runs []run) string {
	var text strings.Builder
	for _, r := range runs {
		text.WriteString(r.text)
	}
	return text.String()
}
