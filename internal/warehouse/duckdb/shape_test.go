package duckdb

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"analyst"
)

func TestAResultsCopyLosesNoDigit(t *testing.T) {
	for cell, sqlType := range map[string]string{
		"9999999999.9999999":    "DECIMAL(38,7)",
		"-0.10000000":           "DECIMAL(38,8)",
		"9.9999999999999999000": "DECIMAL(38,19)",
		"0.30000000000000004":   "DOUBLE",
	} {
		var s shape
		s.add(analyst.KindNumber, cell)
		assert.Equal(t, sqlType, s.sqlType(analyst.KindNumber), cell)
	}
}
