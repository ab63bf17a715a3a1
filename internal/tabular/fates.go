package tabular

import (
	"math"
	"strings"
)

// standing is how an odd row stands to the others.
type standing struct {
	oddRow
	named label
	// place is that of its label, or -1.
	place int
	// isSetApart is set if it lacks labels that the others have, or has its own where they have values.
	isSetApart, isAmongValues, isBelowTable, followsTotal bool
}

func (s standing) label() cell { return s.at(max(0, s.place)) }

func (t *totals) standingOf(i int) standing {
	s := standing{oddRow: t.odd[i]}
	s.named, s.place = surestLabel(s.row)
	filled, usual := t.labelColumns(s.row)
	s.isAmongValues = s.place >= 0 && s.place < len(t.profiles) && t.profiles[s.place].isTyped()
	s.isSetApart = filled < usual || s.isAmongValues
	s.isBelowTable = s.before.rows == t.rows && t.rows > 0
	s.followsTotal = i > 0 && t.odd[i-1].before.rows == s.before.rows && t.leftOut[t.odd[i-1].Line]
	return s
}

func (t *totals) fateOf(i int) fate {
	s := t.standingOf(i)
	switch {
	case s.count(cell.isNumeric) == 0 && !s.isAmongValues:
		return isData
	case s.named == noLabel:
		return t.fateOfUnlabelled(i, s)
	case s.named == summaryLabel:
		return t.fateOfSummary(s)
	}

	parts, tally := t.partsOf(i, s.named), t.tallyOf(s.named)
	if !tally.isChance {
		tally.labelled++
		tally.addingUp += min(1, parts)
	}
	switch {
	case len(s.SumsColumns) > 0 && (parts > 0 || s.isSetApart || s.isBelowTable):
		return isTotal
	case parts == 0:
		return t.fateOfNoSum(s)
	case tally.isChance && !s.isSetApart:
		return t.fateOfLoneSum(s, parts)
	}
	return isTotal
}

func (t *totals) fateOfUnlabelled(i int, s standing) fate {
	filled, usual := t.labelColumns(s.row)
	hasWords := s.count(cell.isWords) > s.count(cell.isDuration) && !s.isUnnamedTotal
	isSum := !hasWords && t.partsOf(i, noLabel) > 0
	switch {
	case hasWords && s.isBelowTable && s.followsTotal:
		return isStaleTotal
	case isSum && (s.isBelowTable && s.count(cell.isWords) == 0 || s.isUnnamedTotal && s.ownLabels > 0):
		return isTotal
	case isSum:
		return isBareTotal
	case !hasWords && s.isBelowTable && filled == 0 && usual > 0:
		return mayBeTotal
	}
	return isData
}

// fateOfLoneSum is for a row that adds up, but looks like any other and is part of no pattern.
func (t *totals) fateOfLoneSum(s standing, parts int) fate {
	const fewLabels = 2
	isAtAnEnd := s.isBelowTable || s.before.rows == 0
	isCommonValue := t.tallyOf(s.named).labelled > fewLabels && t.isFullRecord(s.row)
	switch {
	case s.named == weakLabel && t.isFullRecord(s.row) && s.ownLabels > 1 && parts < leastTellingParts:
		return mayBeTotal
	case parts >= t.rows && isAtAnEnd && (parts > 1 || s.named == sureLabel):
		return isTotal
	case isCommonValue:
		return t.fateOfNoSum(s)
	case parts == 1:
		return mayBeTotal
	case parts < leastTellingParts && s.named != sureLabel:
		return isChanceTotal
	}
	return isTotal
}

// fateOfNoSum is for a row that has only its label and its place to make it a total.
func (t *totals) fateOfNoSum(s standing) fate {
	_, usual := t.labelColumns(s.row)
	switch {
	case s.named == allLabel && s.isBelowTable && s.place == 0 && t.uses[s.label().Text] == 1 && t.fitsSummary(s):
		return mayBeTotal // As under a pivot table of means.
	case s.named == allLabel && t.alls.isChance && (s.place > s.first() || !s.isSetApart):
		return isData
	case s.isAmongValues, s.isBelowTable && s.isSetApart:
		return isStaleTotal
	case s.named == sureLabel && s.isBelowTable && usual < 2 && t.uses[s.label().Text] == 1:
		return isStaleTotal
	case s.named == weakLabel && t.isFullRecord(s.row):
		return isData
	}
	return mayBeTotal
}

// fateOfSummary leaves out a row such as "Max" only if both its place and its numbers say so.
func (t *totals) fateOfSummary(s standing) fate {
	fits := t.fitsSummary(s)
	isFooter := s.isBelowTable && (s.isSetApart || s.followsTotal || s.AfterGap)
	switch {
	case isFooter && fits:
		return isTotal
	case s.isAmongValues, s.isBelowTable && s.followsTotal:
		return isStaleTotal
	case fits && (s.isBelowTable || s.isSetApart):
		return mayBeTotal
	}
	return isData
}

// fitsSummary reports whether most of a row's numbers could be what its label says of their columns.
func (t *totals) fitsSummary(s standing) bool {
	word, own := strings.ToLower(s.label().Text), markOf(s.row)
	fitting, numbers := 0, 0
	for column, c := range t.conventions {
		if !s.at(column).isNumeric() {
			continue
		}
		value, all := own.sum(column, c), t.profiles[column].numbers[c]
		least, greatest := all.least, all.greatest
		switch {
		case strings.HasPrefix(word, "max"):
			least = greatest
		case strings.HasPrefix(word, "min"):
			greatest = least
		case strings.HasPrefix(word, "count"):
			least, greatest = float64(all.fits), float64(t.rows)
		}
		numbers++
		if rounding := roundingShare * math.Abs(value); least-rounding <= value && value <= greatest+rounding {
			fitting++
		}
	}
	return 2*fitting >= numbers
}
