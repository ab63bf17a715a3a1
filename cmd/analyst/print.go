package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"analyst"
	"analyst/api"
	"analyst/internal/export"
	"analyst/internal/markdown"
)

const (
	printedRows      = 24
	printedCellBytes = 200
)

// printable keeps text from a warehouse or a model from acting on the terminal.
func printable(untrusted string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(untrusted, "\r\n", "\n"))
}

func printJSON(to io.Writer, value any) error {
	encoder := json.NewEncoder(to)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printTable aligns the columns whose numbers, counted from 0, are in right to the right.
func printTable(to io.Writer, header []string, rows [][]string, right ...int) {
	cells := func(texts []string) (row table.Row) {
		for _, cell := range texts {
			row = append(row, printable(cell))
		}
		return row
	}
	writer := table.NewWriter()
	writer.SetStyle(table.StyleLight)
	writer.Style().Format.Header = text.FormatDefault
	var configs []table.ColumnConfig
	for _, column := range right {
		configs = append(configs, table.ColumnConfig{Number: column + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
	}
	writer.SetColumnConfigs(configs)
	writer.AppendHeader(cells(header))
	for _, row := range rows {
		writer.AppendRow(cells(row))
	}
	fmt.Fprintln(to, writer.Render())
}

// printInvestigation writes the answer and its drivers, and then the table and SQL of every query.
func printInvestigation(to io.Writer, inv analyst.Investigation) {
	if inv.Answer != "" {
		answer := markdown.MarkedAnswer(inv.Outcome)
		for _, query := range inv.Queries {
			answer = strings.Replace(answer, "\n\n"+strings.TrimSpace(export.Table(query, query.RowCount)), "", 1) // It is drawn below.
		}
		fmt.Fprintln(to, printable(answer))
	}
	for _, sentence := range markdown.Legend(inv.Outcome) {
		fmt.Fprintln(to, "\n"+sentence)
	}
	if inv.Incomplete {
		fmt.Fprintln(to, "\nThis answer is incomplete: a limit stopped the work.")
	}
	for _, section := range export.Drivers(inv) {
		fmt.Fprintln(to, "\n"+printable(section))
	}
	for _, query := range inv.Queries {
		fmt.Fprintf(to, "\n%s\n", summarizeQuery(query))
		if query.Error == nil {
			printRows(to, query)
		}
		for _, definition := range export.Definitions(query) {
			fmt.Fprintln(to, printable(definition))
		}
		for _, note := range query.Notes {
			fmt.Fprintf(to, "Note (%s): %s\n", note.Code, printable(note.Message))
		}
		if warning := query.ChecksWarning(); warning != "" {
			fmt.Fprintln(to, printable(warning))
		}
		fmt.Fprintln(to, printable(strings.TrimSpace(query.SQL)))
	}
}

func summarizeQuery(query analyst.Query) string {
	if query.Error != nil {
		reason, _, _ := strings.Cut(query.Error.Message, "\n")
		return printable(query.ID + " failed: " + reason)
	}
	summary := query.ID + ": " + query.CountRows()
	if len(query.Tables) > 0 {
		summary += " from " + strings.Join(query.Tables, ", ")
	}
	return printable(fmt.Sprintf("%s (%d ms)", summary, query.DurationMS))
}

func printRows(to io.Writer, query analyst.Query) {
	var header []string
	var numeric []int
	for i, column := range query.Columns {
		header = append(header, column.Name)
		if column.IsNumeric() {
			numeric = append(numeric, i)
		}
	}
	var rows [][]string
	for _, row := range query.Rows[:min(printedRows, len(query.Rows))] {
		cells := slices.Repeat([]string{"NULL"}, len(row))
		for i, cell := range row {
			if cell != nil {
				cells[i] = analyst.Clip(*cell, printedCellBytes)
			}
		}
		rows = append(rows, cells)
	}
	printTable(to, header, rows, numeric...)
	if len(rows) < query.RowCount {
		fmt.Fprintf(to, "The first %d are shown; --json has up to %d.\n", len(rows), analyst.MaxShownRows)
	}
}

// printNextSteps points to the page for what a terminal cannot do. The link may be empty.
func printNextSteps(to io.Writer, inv analyst.Investigation, link, flags string) {
	open := "open " + link
	if link == "" {
		open = "run `analyst dev" + flags + "` and open this question on its page"
	}
	for _, chart := range inv.Charts {
		fmt.Fprintf(to, "\nTo see the chart %q, %s\n", printable(chart.Title), open)
	}
	for _, memory := range inv.MemoriesSaved {
		if memory.Status == analyst.MemoryActive {
			fmt.Fprintf(to, "\nRemembered: %s\n", printable(memory.Note))
		} else {
			fmt.Fprintf(to, "\nProposed as a %s memory: %s\nTo confirm it, %s\n", memory.Scope, printable(memory.Note), open)
		}
	}
	if inv.Status == analyst.StatusSucceeded {
		fmt.Fprintf(to, "\nTo follow up: analyst ask%s --session %s \"…\"\n", flags, inv.SessionID)
	}
}

// progressPrinter writes a line for each thing that happens.
type progressPrinter struct {
	to         io.Writer
	waitingFor string
	writing    int
}

func (p *progressPrinter) say(line string) {
	fmt.Fprintln(p.to, "·", printable(analyst.Clip(analyst.OneLine(line), 300)))
}

func (p *progressPrinter) Step(step analyst.Step) {
	switch {
	case step.Kind == analyst.StepBriefing:
		p.say("Thinking")
	case step.Kind == analyst.StepRemark:
		p.say(step.Text)
	case step.Query != nil:
		p.say(summarizeQuery(*step.Query))
	}
	for _, call := range step.Calls {
		line := call.Tool
		for _, argument := range []string{"sql", "query", "note", "title", "metric"} {
			if value, ok := call.Input[argument].(string); ok {
				line += ": " + analyst.Clip(analyst.OneLine(value), 100)
			}
		}
		p.say(line)
	}
}

func (p *progressPrinter) Delta(delta analyst.Delta) {
	if delta.Step != p.writing {
		p.writing = delta.Step
		p.say("Writing")
	}
}

func (p *progressPrinter) Status(status api.StatusEvent) {
	if status.WaitingFor != "" && status.WaitingFor != p.waitingFor {
		p.say("Waiting (Ctrl-C cancels): " + status.WaitingFor)
	}
	p.waitingFor = status.WaitingFor
}
