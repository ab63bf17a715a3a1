package sqlite

import (
	"cmp"
	"database/sql/driver"
	"encoding/hex"
	"math"
	"regexp"
	"strconv"

	"analyst"
)

// The API's names for SQLite's storage classes.
const (
	integerType = "int8"
	realType    = "float8"
	textType    = "text"
	blobType    = "bytea"
)

// A real outside this range is written with an exponent.
const smallestPlainReal, largestPlainReal = 1e-6, 1e21

// cellOf gives a value's text and type, or neither for NULL.
func cellOf(value driver.Value) (cell []byte, valueType string) {
	switch value := value.(type) {
	case int64:
		return strconv.AppendInt(nil, value, 10), integerType
	case float64:
		size := math.Abs(value)
		if size != 0 && (size < smallestPlainReal || size >= largestPlainReal) {
			return strconv.AppendFloat(nil, value, 'g', -1, 64), realType
		}
		return strconv.AppendFloat(nil, value, 'f', -1, 64), realType
	case string:
		return []byte(value), textType
	case []byte:
		return hex.AppendEncode([]byte(`\x`), value), blobType
	}
	return nil, ""
}

// commonType is needed because in SQLite each value has a type of its own.
func commonType(a, b string) string {
	isNumber := func(name string) bool { return name == integerType || name == realType }
	switch {
	case a == "" || b == "" || a == b:
		return cmp.Or(a, b)
	case isNumber(a) && isNumber(b):
		return realType
	}
	return textType
}

// describeColumn goes by a result's values. The declared type counts only if there are none, or if it makes dates of text.
func describeColumn(name, valueType, declared string) analyst.Column {
	asDeclared := analyst.Column{Name: name, Type: declared, Kind: kindOf(declared)}
	if valueType == "" && declared != "" || valueType == textType && asDeclared.IsTemporal() {
		return asDeclared
	}
	valueType = cmp.Or(valueType, textType)
	return analyst.Column{Name: name, Type: valueType, Kind: kindOf(valueType), Whole: valueType == integerType}
}

var (
	numberTypes = regexp.MustCompile(`int|real|floa|doub|numeric|decimal`)
	textTypes   = regexp.MustCompile(`char|clob|text`)
)

// kindOf reads a type in lower case, much as SQLite finds a column's affinity.
func kindOf(name string) analyst.Kind {
	switch {
	case name == "date":
		return analyst.KindDate
	case name == "datetime", name == "timestamp":
		return analyst.KindTimestamp
	case numberTypes.MatchString(name):
		return analyst.KindNumber
	case textTypes.MatchString(name):
		return analyst.KindText
	}
	return analyst.KindOther
}
