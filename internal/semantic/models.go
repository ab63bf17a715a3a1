package semantic

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// addModels makes sources of the dbt models whose tables the login can read, and links them by their entities.
func (b *binder) addModels(models []Model) {
	holders := map[string][]*source{}
	for _, model := range models {
		if _, known := b.models[model.Name]; known {
			continue // Both manifests of one project were named.
		}
		s, err := b.sourceOfModel(model)
		b.models[model.Name] = modelSource{s, err}
		if err != nil {
			continue
		}
		b.layer.sources = append(b.layer.sources, s)
		for _, key := range s.columns {
			if key.isEntity {
				holders[key.Name] = append(holders[key.Name], s)
			}
		}
	}

	for _, s := range b.layer.sources {
		for _, key := range s.columns {
			if !key.isEntity {
				continue
			}
			for _, other := range holders[key.Name] {
				otherKey := other.column(key.Name)
				if other != s && canJoin(s, key.role, other, otherKey.role) {
					s.links = append(s.links, &link{name: key.Name, to: other, keys: [][2]string{{key.SQL, otherKey.SQL}}})
				}
			}
		}
	}
}

// canJoin holds if a row finds at most one row of the other source.
func canJoin(from *source, fromRole Role, to *source, toRole Role) bool {
	fromStart, _ := from.validity()
	toStart, _ := to.validity()
	switch {
	case toRole == Foreign, fromStart != nil && toStart != nil:
		return false
	case toRole == Natural:
		return toStart != nil && fromRole != Natural
	}
	return true
}

// sourceOfModel leaves out the columns that the login cannot read.
func (b *binder) sourceOfModel(model Model) (*source, error) {
	table, err := b.table(model.Table)
	if err != nil {
		return nil, err
	}
	s := b.newSource(model.Name, table)
	if model.PrimaryEntity != "" {
		s.prefixes = append(s.prefixes, model.PrimaryEntity)
	}

	for _, entity := range model.Entities {
		if entity.Role != Foreign && !slices.Contains(s.prefixes, entity.Name) {
			s.prefixes = append(s.prefixes, entity.Name)
		}
		key, err := b.columnOver(table, Dimension{Name: entity.Name, SQL: entity.SQL, Description: entity.Description})
		if err == nil {
			key.isEntity, key.role = true, entity.Role
			s.columns = append(s.columns, key)
		}
	}
	for _, dimension := range model.Dimensions {
		c, err := b.columnOver(table, dimension)
		if err != nil && (dimension.Partition || dimension.ValidFrom || dimension.ValidTo) {
			return nil, err // Without it, a join would find several rows.
		}
		if err == nil {
			s.columns = append(s.columns, c)
		}
	}

	b.computeWindows(s)
	return s, nil
}

var windowCall = regexp.MustCompile(`(?i)\)\s*over\s*\(`)

// computeWindows moves window functions into the source's FROM, since SQL can neither group nor filter by one.
func (b *binder) computeWindows(s *source) {
	var computed []string
	for _, c := range s.columns {
		if windowCall.MatchString(c.SQL) {
			name := b.layer.syntax.Name(c.Name + separator + "computed")
			computed = append(computed, c.SQL+" AS "+name)
			c.SQL = name
		}
	}
	if len(computed) > 0 {
		s.from = fmt.Sprintf("(SELECT stored.*, %s FROM %s AS stored) AS %s",
			strings.Join(computed, ", "), s.table.SQLName, b.layer.syntax.Name(s.table.Name))
	}
}
