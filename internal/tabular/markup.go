package tabular

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/xuri/excelize/v2"
)

// markedRow is what a sheet's XML says of a row, beside its values.
type markedRow struct {
	number   int
	isHidden bool
	cells    []markedCell
}

type markedCell struct {
	column, style int
	// kind is empty or "n" for a number.
	kind                 string
	hasFormula, hasValue bool
	formula              string
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// scanSheet hands over each row, and returns the ranges that are merged over several rows.
func scanSheet(markup io.Reader, use func(markedRow) error) (merged []area, err error) {
	decoder := xml.NewDecoder(bufio.NewReaderSize(markup, bufferBytes))
	var r markedRow
	inFormula, isWhole := false, false
	for err == nil {
		var token xml.Token
		token, err = decoder.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			switch token.Name.Local {
			case "row":
				r.start(token)
			case "c":
				err = r.addCell(token)
			case "f":
				if inFormula = len(r.cells) > 0; inFormula {
					r.cells[len(r.cells)-1].hasFormula = true
				}
			case "v", "is":
				if len(r.cells) > 0 {
					r.cells[len(r.cells)-1].hasValue = true
				}
			case "mergeCell":
				merged = append(merged, tallArea(attribute(token, "ref"))...)
			}
		case xml.CharData:
			if inFormula {
				r.cells[len(r.cells)-1].formula = string(token)
			}
		case xml.EndElement:
			inFormula, isWhole = false, token.Name.Local == "worksheet"
			if token.Name.Local == "row" {
				err, r.cells = use(r), r.cells[:0]
			}
		}
	}
	switch {
	case !errors.Is(err, io.EOF):
		return nil, err
	case !isWhole:
		return nil, fmt.Errorf("it is cut short after row %d", r.number)
	}
	return merged, nil
}

func (r *markedRow) start(element xml.StartElement) {
	r.number++
	if stated := whole(attribute(element, "r")); stated > 0 {
		r.number = stated
	}
	hidden := attribute(element, "hidden")
	r.isHidden = hidden == "1" || hidden == "true"
}

func (r *markedRow) addCell(element xml.StartElement) error {
	c := markedCell{style: whole(attribute(element, "s")), kind: attribute(element, "t")}
	if place := attribute(element, "r"); place != "" {
		column, _, err := excelize.CellNameToCoordinates(place)
		if err != nil {
			return err
		}
		c.column = column - 1
	} else if len(r.cells) > 0 {
		c.column = r.cells[len(r.cells)-1].column + 1
	}
	r.cells = append(r.cells, c)
	return nil
}

// tallArea returns a range such as A2:A5, unless it is within one row.
func tallArea(reference string) []area {
	from, to, _ := strings.Cut(reference, ":")
	column, firstRow, fromErr := excelize.CellNameToCoordinates(from)
	_, lastRow, toErr := excelize.CellNameToCoordinates(to)
	if fromErr != nil || toErr != nil || lastRow <= firstRow {
		return nil
	}
	return []area{{column - 1, firstRow, lastRow}}
}
