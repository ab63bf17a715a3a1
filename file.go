package analyst

import (
	"fmt"
	"regexp"
	"slices"
	"time"
)

// Limits on the files that users bring.
const (
	MaxFileBytes     = 50 << 20
	MaxUserFileBytes = 500 << 20
	// MaxUnpackedBytes is for what one holds, such as a workbook's sheets.
	MaxUnpackedBytes = 500 << 20
	MaxSessionFiles  = 20
	// UnattachedFileAge is when a file goes that no session has taken.
	UnattachedFileAge = 24 * time.Hour
)

// File is one that a user has uploaded, to query beside a session's results.
type File struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Bytes     int64     `json:"bytes"`
	Tables    []Table   `json:"tables" doc:"Their descriptions say how the file was read."`
	CreatedAt time.Time `json:"created_at"`
}

var queryID = regexp.MustCompile(`^q[1-9]\d*$`)

// IsQueryID reports whether a name is one of q1, q2 and so on.
func IsQueryID(name string) bool { return queryID.MatchString(name) }

// SessionTableNames gives the names that the tables of some files, oldest first, have in one session. The latest
// file keeps its own, since it is most often a mended copy; an earlier table of that name gets a number.
func SessionTableNames(files []File) [][]string {
	taken := map[string]bool{}
	for _, file := range files {
		for _, table := range file.Tables {
			taken[table.Name] = true
		}
	}
	names, given := make([][]string, len(files)), map[string]bool{}
	for i, file := range slices.Backward(files) {
		for _, table := range file.Tables {
			name := table.Name
			for n := 2; given[name] || name != table.Name && taken[name]; n++ {
				name = fmt.Sprintf("%s_%d", table.Name, n)
			}
			names[i], given[name] = append(names[i], name), true
		}
	}
	return names
}

// InOneSession returns files with their tables under those names.
func InOneSession(files []File) []File {
	files = append([]File{}, files...)
	for i, names := range SessionTableNames(files) {
		files[i].Tables = slices.Clone(files[i].Tables)
		for place, name := range names {
			if table := &files[i].Tables[place]; table.Name != name {
				table.Description = fmt.Sprintf("An earlier file than that of %s. %s", table.Name, table.Description)
				table.Name, table.SQLName = name, table.Schema+`."`+name+`"` // It has only letters, digits and _.
			}
		}
	}
	return files
}
