package api_test

import (
	"analyst"
	"analyst/api"
	"analyst/internal/testing/stacktest"
)

// probe is a request for something of ana's. Whatever a stranger gets, it must have no trace of her private data.
type probe struct {
	path, body string
	// hidden is the status for every stranger, unless a rule opens the route to some.
	hidden int
}

// The roles that a stranger can have towards ana. Outsiders are on another warehouse.
const (
	colleague = iota
	outsider
	admin
	outsideAdmin
	roles
)

type stranger struct {
	stacktest.User
	role int
}

// rule is a route whose answer depends on the role.
type rule struct {
	probe
	statuses [roles]int
}

func (r rule) isForAdmins() bool { return r.statuses[outsider] == 403 }

// openAnswer is one of ana's that has a link and feedback.
type openAnswer struct {
	id    string
	admin stacktest.User
	rules map[string]rule
}

func openToOthers(s *stacktest.Stack) openAnswer {
	inv, cy := s.Ask("Open"), s.Admin("data", "cy", "default")
	share, review := "/v1/shares/"+s.Share(inv.ID).ID, "/v1/reviews/"+inv.ID
	s.Judge(inv.ID, analyst.VerdictWrong, "")
	var kept analyst.ReviewedQuery
	cy.Call("POST", "/v1/reviewed-queries", api.NewReviewedQuery{Description: "Two", SQL: "SELECT 2"}, &kept)

	forWarehouse := func(path string, status int) rule {
		return rule{probe{path: path}, [roles]int{colleague: status, outsider: 404, admin: status, outsideAdmin: 404}}
	}
	forAdmins := func(path, body string, here, elsewhere int) rule {
		return rule{probe{path: path, body: body}, [roles]int{403, 403, here, elsewhere}}
	}
	rules := map[string]rule{
		"revoke-share":          forWarehouse(share, 403),
		"carry-on":              forWarehouse(share+"/sessions", 201),
		"list-people":           forAdmins("/v1/people", "", 200, 200),
		"disable-person":        forAdmins("/v1/people", `{"team": "sales", "user": "ed", "disabled": true}`, 204, 204),
		"list-reviews":          forAdmins("/v1/reviews", "", 200, 200),
		"resolve-review":        forAdmins(review, `{"resolved": true}`, 204, 404),
		"keep-reviewed-query":   forAdmins("/v1/reviewed-queries", `{"description": "3", "sql": "SELECT 3"}`, 201, 201),
		"delete-reviewed-query": forAdmins("/v1/reviewed-queries/"+kept.ID, "", 204, 404),
	}
	for what, path := range map[string]string{
		"": "", "-query": "/queries/q1", "-csv": "/queries/q1/csv", "-chart": "/charts/1/svg", "-report": "/report",
	} {
		rules["get-share"+what] = forWarehouse(share+path, 200)
		rules["get-review"+what] = forAdmins(review+path, "", 200, 404)
	}
	return openAnswer{inv.ID, cy, rules}
}
