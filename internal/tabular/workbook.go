package tabular

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/xuri/excelize/v2"
)

// heldPartBytes is the largest part of a workbook that is unpacked into memory, and not into a file.
const heldPartBytes = 8 << 20

// workbook is an open Excel file. Values come from excelize, which streams nothing but them; so the type and the
// style of each cell are read beside it, from the same archive.
type workbook struct {
	*excelize.File
	archive *zip.Reader
	folder  string
	// maxBytes also bounds the cells' text, since many can share one long string. bytes counts that.
	bytes, maxBytes int64
	from1904        bool
	// wasNeverCalculated is set by the programs that write formulas with no result, or with 0.
	wasNeverCalculated bool
	styles             map[int]style
}

// ReadWorkbook reads each sheet, and writes each table's rows into a folder.
func ReadWorkbook(content *io.SectionReader, folder string, maxUnpackedBytes int64) (tables []Table, err error) {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return nil, fmt.Errorf("it is damaged or cut short: %w", err)
	}
	if err := checkArchive(archive, maxUnpackedBytes); err != nil {
		return nil, err
	}
	file, err := excelize.OpenReader(content, excelize.Options{
		UnzipSizeLimit: maxUnpackedBytes, UnzipXMLSizeLimit: min(heldPartBytes, maxUnpackedBytes), TmpDir: folder,
	})
	if err != nil {
		return nil, fmt.Errorf("it cannot be opened as a workbook: %w", err)
	}
	defer file.Close()

	w := &workbook{File: file, archive: archive, folder: folder, maxBytes: maxUnpackedBytes, styles: map[int]style{}}
	parts, err := w.readSettings()
	if err != nil {
		return nil, fmt.Errorf("it cannot be opened as a workbook: %w", err)
	}
	for _, sheet := range w.WorkBook.Sheets.Sheet {
		if parts[sheet.ID] == "" {
			continue // A chart.
		}
		found, err := w.readSheet(sheet.Name, parts[sheet.ID], strings.Contains(strings.ToLower(sheet.State), "hidden"))
		if err != nil {
			return nil, fmt.Errorf("sheet %q: %w", sheet.Name, err)
		}
		tables = append(tables, found...)
	}
	return tables, nil
}

// TooLarge refuses a file for what it holds.
func TooLarge(maxUnpackedBytes int64) error {
	return fmt.Errorf("it unpacks to more than the limit of %d MB", maxUnpackedBytes>>20)
}

// checkArchive can trust the stated sizes, since package zip fails a part that is longer.
func checkArchive(archive *zip.Reader, maxUnpackedBytes int64) error {
	left, hasWorkbook := uint64(maxUnpackedBytes), false
	for _, part := range archive.File {
		if part.UncompressedSize64 > left {
			return TooLarge(maxUnpackedBytes)
		}
		left -= part.UncompressedSize64
		hasWorkbook = hasWorkbook || strings.HasSuffix(strings.ToLower(part.Name), "workbook.xml")
	}
	if !hasWorkbook {
		return errors.New("it is an archive, but not an .xlsx workbook; save it as .xlsx or CSV, or unpack it")
	}
	return nil
}

// readSettings also returns the part that holds each worksheet, by the id of its relationship.
func (w *workbook) readSettings() (parts map[string]string, err error) {
	properties, err := w.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	calculation, err := w.GetCalcProps()
	if err != nil {
		return nil, err
	}
	w.from1904 = properties.Date1904 != nil && *properties.Date1904
	w.wasNeverCalculated = calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad

	encoded, err := fs.ReadFile(w.archive, "xl/_rels/workbook.xml.rels")
	if err != nil {
		return nil, err
	}
	var list struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	if err := xml.Unmarshal(encoded, &list); err != nil {
		return nil, err
	}
	parts = map[string]string{}
	for _, related := range list.Relationship {
		part, isAbsolute := strings.CutPrefix(related.Target, "/")
		if !isAbsolute {
			part = path.Join("xl", part)
		}
		if path.Base(related.Type) == "worksheet" {
			parts[related.ID] = part
		}
	}
	return parts, nil
}
