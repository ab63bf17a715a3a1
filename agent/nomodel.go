package agent

import (
	"context"
	"fmt"
	"strings"

	"analyst"
	"analyst/internal/knowledge"
)

// HowToSetAModel tells an operator what is missing.
const HowToSetAModel = "set OPENAI_API_KEY, or OPENAI_BASE_URL and OPENAI_MODEL for a compatible server"

func (r *run) beganWithoutModel() bool {
	return len(r.steps) > 0 && r.steps[0].Kind == analyst.StepTool
}

// runWithoutModel runs one statement: the user's own, or that of the reviewed query which the question names.
func (r *run) runWithoutModel(ctx context.Context) (analyst.Outcome, error) {
	if len(r.steps) == 0 {
		if err := r.runOneStatement(ctx); err != nil {
			return analyst.Outcome{}, err
		}
	}
	if !r.beganWithoutModel() {
		return analyst.Outcome{}, noModel(nil) // Another worker, which had one, began it.
	}
	query := r.steps[0].Query
	if query.Error != nil {
		return analyst.Outcome{}, query.Error
	}
	if r.job.SQL != "" {
		return analyst.Outcome{Answer: fmt.Sprintf("The query returned %s.", query.CountRows())}, nil
	}
	return analyst.Outcome{
		Answer: fmt.Sprintf("No model is set, so the team's reviewed query for this question was run as it is. It returned %s.", query.CountRows()),
	}, nil
}

func (r *run) runOneStatement(ctx context.Context) error {
	sql := r.job.SQL
	if sql == "" {
		index, err := r.job.Library.Index(ctx)
		if err != nil {
			return err
		}
		reviewed, found := index.ReviewedQuery(r.job.Question)
		if !found {
			return noModel(index.ReviewedQueries())
		}
		sql = reviewed.SQL
	}
	produced, err := r.query(ctx, sql)
	if err != nil {
		return err
	}
	return r.saveResult(ctx, Call{Name: queryWarehouse.Name, Arguments: encode(queryArguments{SQL: sql})}, produced)
}

func noModel(reviewed []knowledge.ReviewedQuery) error {
	const examples = 10
	var message strings.Builder
	message.WriteString("no model is configured: " + HowToSetAModel)
	for i, query := range reviewed[:min(examples, len(reviewed))] {
		if i == 0 {
			message.WriteString(". Without one, only reviewed questions are answered, such as:")
		}
		message.WriteString("\n  " + query.Description)
	}
	return &analyst.Error{Code: analyst.CodeModelNotConfigured, Message: message.String()}
}
