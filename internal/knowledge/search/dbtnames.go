package search

import (
	"strings"

	"analyst/internal/knowledge/contextfile"
)

// addOtherSchemas lets a dbt name that fits no table stand for the one table with its bare name, since dbt may have
// compiled for another schema. It does not where that table may be another relation's: a wrong key hides a fan-out.
func (n tableNames) addOtherSchemas(notes []contextfile.TableNote) {
	taken := map[int]bool{}
	wanted := map[int][]contextfile.TableNote{}
	for _, note := range notes {
		if note.OrBare == "" {
			continue
		}
		own := n.find(note.Name)
		for _, table := range own {
			taken[table] = true
		}
		if bare := n.find(note.OrBare); len(own) == 0 && len(bare) == 1 {
			wanted[bare[0]] = append(wanted[bare[0]], note)
		}
	}

	schemas := map[string]bool{}
	for i := range n.tables {
		schema := n.tables[i].Schema // It may start with its catalog.
		schemas[strings.ToLower(schema[strings.LastIndex(schema, ".")+1:])] = true
	}
	for table, claims := range wanted {
		if name := soleClaim(claims, schemas); name != "" && !taken[table] {
			n.folded[name] = []int{table}
		}
	}
}

// soleClaim returns the folded name of the only model, or else of the only source, or nothing. A source stays where
// it is whatever dbt compiles for, so one whose schema is here is merely not granted.
func soleClaim(claims []contextfile.TableNote, schemas map[string]bool) string {
	var models, sources []string
	for _, note := range claims {
		name := strings.ToLower(strings.ReplaceAll(note.Name, `"`, ""))
		schema, _, _ := strings.Cut(name, ".")
		switch {
		case !note.Source:
			models = append(models, name)
		case !schemas[schema]:
			sources = append(sources, name)
		}
	}

	names := Distinct(models)
	if len(names) == 0 {
		names = Distinct(sources)
	}
	if len(names) != 1 {
		return ""
	}
	return names[0]
}
