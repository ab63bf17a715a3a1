package personal_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"analyst/internal/check/personal"
)

func TestByName(t *testing.T) {
	for _, name := range strings.Fields(`
		t.email t.EmailAddress t.work_e_mail t.HomePhone t.phone2 t.mobile t.fax t.address_line1 t.BillingAddress t.street
		t.PostalCode t.zip t.ip_address t.ssn t.date_of_birth t.BirthDate t.iban t.card_number t.first_name t.LastName
		t.customer_name t.username t.Nachname t.Straße t.邮箱 t.password_hash t.apiKey
		employees.name dim_customer.full_name Staff.Name`) {
		table, column, _ := strings.Cut(name, ".")
		assert.True(t, personal.IsNamed(table, column), name)
	}
	for _, name := range strings.Fields(`
		t.region t.city t.country t.status t.platform t.is_mobile t.address_type t.email_status t.billing_address_country
		t.ship_mode t.description t.product_name t.hotel t.zipper genre.name CustomerAccount.name products.name`) {
		table, column, _ := strings.Cut(name, ".")
		assert.False(t, personal.IsNamed(table, column), name)
	}
}

func TestByShape(t *testing.T) {
	for _, value := range []string{
		"ana@example.com", "Ana <ana@example.co.uk>", "+1 (780) 428-9482", "+49 30 901820", "(403) 262-3443", "555-123-4567",
		"030 9018200", "01 23 45 67 89", "14033335568", "4111 1111 1111 1111", "078-05-1120", "DE89 3704 0044 0532 0130 00",
		"192.0.2.7", "11120 Jasper Ave NW", "8, rue Hanovre", "Theodor-Heuss-Straße 34",
	} {
		assert.True(t, personal.Holds("t", "c7", []string{"n/a", value}), value)
	}
	for _, value := range []string{
		"EMEA", "mobile", "2025-01-31", "01/02/2024", "01.02.24", "01-2025", "2009-10", "1.2.3", "SKU-1042", "3 stars", "10-20",
		"@home", "PG-13", "Q1 2025", "1,234.50",
	} {
		assert.False(t, personal.Holds("t", "c7", []string{value}), value)
	}
}
