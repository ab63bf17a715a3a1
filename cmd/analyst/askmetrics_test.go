package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFilterAsItIsTyped(t *testing.T) {
	for typed, read := range map[string]string{
		`region=New York`:                   `region = "New York"`,
		`country = Trinidad and Tobago`:     `country = "Trinidad and Tobago"`,
		`status == paid`:                    `status = "paid"`,
		`zip = 00123`:                       `zip = "00123"`,
		`name <> 'O"Hara, Ann'`:             `name != "O\"Hara, Ann"`,
		`size>=1.50`:                        `size >= 1.50`,
		`is_vip = true`:                     `is_vip = true`,
		`city NOT IN ('Paris, TX', Lyon,7)`: `city not in "Paris, TX", "Lyon", 7`,
		`margin is not null`:                `margin is not null`,
		`title contains in the`:             `title contains "in the"`,
	} {
		filter, err := parseFilter(typed)
		assert.NoError(t, err)
		assert.Equal(t, read, filter.String())
	}
	for _, two := range []string{"status != void and channel = web", "status not in a, b OR size>3", "a = 'x' and b is null"} {
		_, err := parseFilter(two)
		assert.ErrorContains(t, err, "two conditions")
	}
	_, err := parseFilter("status != paid, pending")
	assert.ErrorContains(t, err, "several values")
	_, err = parseFilter("region like A%")
	assert.ErrorContains(t, err, "the ops are")
}
