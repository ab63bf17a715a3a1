package tabular

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"

	"github.com/xuri/excelize/v2"
)

const (
	// calculableBytes is the largest sheet whose formulas are calculated, for which all of it must be in memory.
	calculableBytes = 4 << 20
	// notCalculated takes the place of a formula's missing result.
	notCalculated = "#UNCALCULATED!"
)

// sheet is read once, into a spool, since its merged cells are listed only after its rows.
type sheet struct {
	*workbook
	name  string
	spool *os.File
	// merged are the ranges over several rows, from the top down.
	merged       []area
	isCalculable bool

	hiddenRows, calculated []int
}

// area counts its columns from 0.
type area struct{ column, firstRow, lastRow int }

func (w *workbook) readSheet(name, part string, isHidden bool) ([]Table, error) {
	spool, err := os.CreateTemp(w.folder, "sheet-*")
	if err != nil {
		return nil, err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()

	s := &sheet{workbook: w, name: name, spool: spool}
	if err := s.fillSpool(part); err != nil {
		return nil, err
	}
	from := source{rows: s.rows}
	tables, err := from.tables(w.folder)

	var all remarks
	if isHidden {
		all.say("The sheet is hidden")
	}
	if len(s.hiddenRows) > 0 {
		all.doubt("Hidden or filtered out in the sheet, but included here: %s", from.places(s.hiddenRows...))
	}
	if len(s.calculated) > 0 {
		all.doubt("Formulas were saved without results, and are calculated here; to be sure, open the file in Excel "+
			"and save it: %s", from.places(s.calculated...))
	}
	for i := range tables {
		tables[i].Sheet, tables[i].Remarks = name, append(tables[i].Remarks, all...)
	}
	return tables, err
}

func (s *sheet) fillSpool(part string) error {
	markup, err := s.archive.Open(part)
	if err != nil {
		return err
	}
	defer markup.Close()
	info, err := markup.Stat()
	if err != nil {
		return err
	}
	s.isCalculable = info.Size() <= calculableBytes
	values, err := s.Rows(s.name)
	if err != nil {
		return err
	}
	defer values.Close()

	buffer := bufio.NewWriterSize(s.spool, bufferBytes)
	encoder, at := gob.NewEncoder(buffer), 0
	s.merged, err = scanSheet(markup, func(marked markedRow) error {
		if marked.number <= at {
			return errors.New("its rows are out of order")
		}
		for ; at < marked.number; at++ {
			if !values.Next() {
				return errors.Join(errors.New("it is damaged"), values.Error())
			}
		}
		texts, err := values.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return err
		}
		for _, text := range texts {
			s.bytes += int64(len(text)) + 1
		}
		if s.bytes > s.maxBytes {
			return TooLarge(s.maxBytes)
		}
		r := s.rowOf(marked, texts)
		if r.first() < 0 {
			return nil
		}
		if marked.isHidden {
			s.hiddenRows = append(s.hiddenRows, r.Line)
		}
		return encoder.Encode(r)
	})
	slices.SortFunc(s.merged, func(a, b area) int { return a.firstRow - b.firstRow })
	return errors.Join(err, buffer.Flush())
}

// rangeSum matches SUM(C2:C9) and its relatives.
var rangeSum = regexp.MustCompile(`^\+?(?:SUM|SUBTOTAL)\((?:\d+, ?)?\$?([A-Z]+)\$?\d+:\$?([A-Z]+)\$?\d+\)$`)

func (s *sheet) rowOf(marked markedRow, texts []string) row {
	r := row{Line: marked.number, Cells: make([]cell, len(texts))}
	for _, m := range marked.cells {
		if m.column >= len(texts) {
			continue
		}
		text := texts[m.column]
		isEmptyText := m.kind == "str" && m.hasValue
		hasNoResult := text == "" && !isEmptyText || text == "0" && s.wasNeverCalculated
		if m.hasFormula && hasNoResult {
			text, m.kind = s.calculate(m.column, r.Line), ""
		}
		r.Cells[m.column] = s.cellOf(text, m)

		if ends := rangeSum.FindStringSubmatch(m.formula); ends != nil && ends[1] == ends[2] {
			if own, _ := excelize.ColumnNumberToName(m.column + 1); own == ends[1] {
				r.SumsColumns = append(r.SumsColumns, m.column)
			}
		}
	}
	return r
}

func (s *sheet) calculate(column, line int) string {
	place, err := excelize.CoordinatesToCellName(column+1, line)
	if err != nil || !s.isCalculable {
		return notCalculated
	}
	result, err := s.CalcCellValue(s.name, place, excelize.Options{RawCellValue: true})
	if err != nil {
		return notCalculated
	}
	if len(s.calculated) == 0 || s.calculated[len(s.calculated)-1] != line {
		s.calculated = append(s.calculated, line)
	}
	return result
}

// rows gives a cell that is merged over several rows to each of them. The mender takes back those that are amounts.
func (s *sheet) rows(yield func(row, error) bool) {
	if _, err := s.spool.Seek(0, io.SeekStart); err != nil {
		yield(row{}, err)
		return
	}
	type label struct {
		cell
		lastRow int
	}
	decoder := gob.NewDecoder(bufio.NewReaderSize(s.spool, bufferBytes))
	merged, labels := s.merged, map[int]label{}
	for previous := 0; ; {
		var r row
		if err := decoder.Decode(&r); err != nil {
			if !errors.Is(err, io.EOF) {
				yield(row{}, err)
			}
			return
		}
		r.AfterGap, previous = r.Line > previous+1, r.Line

		for column, l := range labels {
			if l.lastRow < r.Line {
				delete(labels, column)
				continue
			}
			r.Cells = append(r.Cells, make([]cell, max(0, column+1-len(r.Cells)))...)
			r.Cells[column] = l.cell
		}
		for ; len(merged) > 0 && merged[0].firstRow <= r.Line; merged = merged[1:] {
			if c := r.at(merged[0].column); merged[0].firstRow == r.Line {
				c.mergedFrom = r.Line
				labels[merged[0].column] = label{c, merged[0].lastRow}
			}
		}
		if !yield(r, nil) {
			return
		}
	}
}
