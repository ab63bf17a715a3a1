package engine

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"analyst/internal/sandbox"
	"analyst/internal/tabular"
)

// readJSON looks at every record for its keys, and takes only ISO text for a date, where DuckDB would guess an order.
// No time has this format: DuckDB would drop its zone, so they are left to typeTimes.
const readJSON = "read_json(%s, sample_size = -1, dateformat = 'iso', timestampformat = 'never %%Y')"

func (i *importer) loadJSON(hasByteOrderMark bool) ([]sandbox.Table, error) {
	if hasByteOrderMark {
		if err := i.dropByteOrderMark(); err != nil {
			return nil, err
		}
	}
	if err := i.create(i.Name, "FROM "+fmt.Sprintf(readJSON, literal(i.Source))); err != nil {
		return nil, errors.New(quotedJSON.ReplaceAllString(err.Error(), "$1 …$2"))
	}
	remarks, err := i.unwrapRecords()
	if err != nil {
		return nil, err
	}
	doubts, err := i.typeTimes()
	return []sandbox.Table{{Name: i.Name, Remarks: append(remarks, doubts...)}}, err
}

// quotedJSON is where DuckDB's errors show a record or a value, which may be personal, and what is worth keeping.
var quotedJSON = regexp.MustCompile(`(?s)(JSON transform error .*? \d+: [A-Za-z ,]*[A-Za-z])` +
	`(?:.*( has (?:duplicate|unknown) key))?.*`)

// unwrapRecords is for an API's answer, which is one object with the records under some key.
func (i *importer) unwrapRecords() ([]tabular.Remark, error) {
	lists, err := i.target.texts(fmt.Sprintf(`SELECT column_name FROM (DESCRIBE %s)
		WHERE column_type LIKE 'STRUCT(%%)[]' AND (SELECT count(*) FROM %[1]s) = 1`, identifier(i.Name)))
	if err != nil || len(lists) != 1 || i.startsList() {
		return nil, err
	}
	text := fmt.Sprintf("The rows are the list %q; other keys are left out", lists[0])
	records := fmt.Sprintf("SELECT unnest(record) FROM (SELECT unnest(%s) AS record FROM %s)",
		identifier(lists[0]), identifier(i.Name))
	return []tabular.Remark{{Text: text, QuotesHeading: true}}, i.create(i.Name, records)
}

func (i *importer) startsList() bool {
	var head [64]byte
	length, _ := i.content.ReadAt(head[:], 0)
	return strings.HasPrefix(strings.TrimLeft(string(head[:length]), "\ufeff \r\n\t"), "[")
}

// dropByteOrderMark puts a copy in the place of the link to the file.
func (i *importer) dropByteOrderMark() error {
	if err := os.Remove(i.Source); err != nil {
		return err
	}
	copied, err := os.Create(i.Source)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, io.NewSectionReader(i.content, int64(len("\ufeff")), i.content.Size()))
	return errors.Join(err, copied.Close())
}
