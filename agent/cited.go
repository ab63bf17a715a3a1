package agent

import "slices"

// citedQueries are those that the answer's notation names. A table of text has no figure by which to find its query.
func (a *checkedAnswer) citedQueries() (ids []string) {
	for _, citation := range a.Citations {
		if citation.Result != nil && !slices.Contains(ids, citation.Result.ID) {
			ids = append(ids, citation.Result.ID)
		}
	}
	return ids
}
