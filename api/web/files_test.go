//go:build browser

package web_test

import (
	"fmt"
	"testing"

	_ "analyst/internal/sandbox/engine" // Makes the test its own child.
	"analyst/internal/testing/stacktest"
)

func (p tab) choose(name, content string) {
	p.see("button[aria-label='Attach a file']", "")
	p.evaluate(fmt.Sprintf(`(() => {
		const chosen = new DataTransfer(), input = document.querySelector("input[type=file]");
		chosen.items.add(new File([%q], %q));
		input.files = chosen.files;
		return String(input.dispatchEvent(new Event("change")));
	})()`, content, name))
}

func TestAttachingAFile(t *testing.T) {
	p := signedIn(t, stacktest.Options{}, "422")
	p.choose("broken.csv", "a,n\nx,1\ny,1,234\n")
	p.see(".notice.bad", "line 3 has 3 fields")

	p.choose("targets.csv", "region;target\nNorth;1.500,50\nSouth;790,25\nTotal;2.290,75\n")
	p.see(".file", "Left out as totals of the other rows: line 4")
	p.ask("SELECT sum(target) AS total FROM targets")
	p.see("td", "2290.75")
	p.see(".file details:not([open])", "targets.csv")

	p.click("button", "Edit and run")
	p.typeInto(".editor textarea", " WHERE region = 'South'")
	p.click(".editor button.primary", "")
	p.see("td", "790.25")
	p.until(`document.querySelectorAll(".turn td").length === 2`)
}
