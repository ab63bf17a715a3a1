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
	Key         *yaml.Node `yaml:"key,omitempty"`
	Joins       *yaml.Node `yaml:"joins,omitempty"`
}

func write(entries []*entry, metrics []metric) ([]byte, error) {
	file := bytes.NewBufferString(heading)
	var tables []table
	isDescribed := false
	for _, e := range entries {
		tables = append(tables, e.written())
		isDescribed = isDescribed || e.description != ""
	}
	if isDescribed {
		file.WriteString(modelsHeading)
	}

	// The metrics come last, so that one can be added at the end of the file.
	encoder := yaml.NewEncoder(file)
	encoder.SetIndent(2)
	err := encoder.Encode(struct {
		Tables  []table  `yaml:"tables"`
		Metrics []metric `yaml:"metrics,omitempty"`
	}{tables, metrics})
	if len(metrics) == 0 {
		file.WriteString("metrics:\n")
	}
	return file.Bytes(), err
}

func (e *entry) written() table {
	written := table{Name: e.QualifiedName(), Description: e.description}
	key := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, column := range e.key {
		key.Content = append(key.Content, text(quoted(column)))
	}
	if len(e.key) == 1 {
		written.Key = key.Content[0]
	} else if len(e.key) > 1 {
		written.Key = key
	}

	if len(e.joins) > 0 {
		written.Joins = &yaml.Node{Kind: yaml.MappingNode}
	}
	for _, j := range e.joins {
		target := text(quoted(j.to.Schema) + "." + quoted(j.to.Name) + "." + quoted(j.to.key[0]))
		if j.unmatched > 0 {
			target.LineComment = fmt.Sprintf("rows with no match: %d", j.unmatched)
		}
		written.Joins.Content = append(written.Joins.Content, text(j.column), target)
	}
	return written
}

func text(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}

var plainName = regexp.MustCompile(`^[\pL_][\pL\pN_$]*$`)

// quoted is as a context file quotes a name, whatever the warehouse.
func quoted(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return `"` + name + `"`
}
