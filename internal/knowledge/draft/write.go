package draft

import (
	"bytes"
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"
)

const heading = `# A first context, drafted from the warehouse. Each key and join was checked against all its rows.
# The metrics are candidates: add the conditions that they lack, as "where", describe them, and delete the rest.
`

const modelsHeading = "# A model wrote the tables' descriptions, from names and samples. Read them before you rely on them.\n"

type table struct {
	Name        string     `yaml:"name"`
	Description string     `yaml:"description,omitempty"`
	Key         any        `yaml:"key,omitempty,flow"`
	Joins       *yaml.Node `yaml:"joins,omitempty"`
}

func write(entries []*entry, metrics []metric) ([]byte, error) {
	text := bytes.NewBufferString(heading)
	var tables []table
	isDescribed := false
	for _, e := range entries {
		tables = append(tables, e.written())
		isDescribed = isDescribed || e.description != ""
	}
	if isDescribed {
		text.WriteString(modelsHeading)
	}

	// The metrics come last, so that one can be added at the end of the file.
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err := encoder.Encode(struct {
		Tables  []table  `yaml:"tables"`
		Metrics []metric `yaml:"metrics,omitempty"`
	}{tables, metrics})
	if len(metrics) == 0 {
		text.WriteString("metrics:\n")
	}
	return text.Bytes(), err
}

func (e *entry) written() table {
	written := table{Name: e.QualifiedName(), Description: e.description}
	var key []string
	for _, column := range e.key {
		key = append(key, quoted(column))
	}
	if len(key) == 1 {
		written.Key = key[0]
	} else if len(key) > 1 {
		written.Key = key
	}

	if len(e.joins) > 0 {
		written.Joins = &yaml.Node{Kind: yaml.MappingNode}
	}
	for _, j := range e.joins {
		column, target := &yaml.Node{}, &yaml.Node{}
		column.SetString(j.column)
		target.SetString(quoted(j.to.Schema) + "." + quoted(j.to.Name) + "." + quoted(j.to.key[0]))
		if j.unmatched > 0 {
			target.LineComment = fmt.Sprintf("rows with no match: %d", j.unmatched)
		}
		written.Joins.Content = append(written.Joins.Content, column, target)
	}
	return written
}

var plainName = regexp.MustCompile(`^[\pL_][\pL\pN_$]*$`)

// quoted is as a context file quotes a name, whatever the warehouse.
func quoted(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return `"` + name + `"`
}
