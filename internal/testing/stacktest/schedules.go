package stacktest

import (
	"net/http"
	"slices"

	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/notify"
	"analyst/internal/testing/hooktest"
	"analyst/internal/testing/testenv"
)

// Webhook makes a destination of the default warehouse, and returns its receiver.
func (s *Stack) Webhook(name string) *hooktest.Receiver {
	return hooktest.Start(s.t, func(url string) string { return s.Destination(name, notify.Webhook, url) })
}

// Destination makes one of the default warehouse, and returns its secret if it has one.
func (s *Stack) Destination(name string, kind notify.Kind, address string) (secret string) {
	secret, err := notify.NewDestinations(s.Pool).Create(s.t.Context(), notify.Destination{
		Warehouse: analyst.DefaultWarehouse, Name: name, Kind: kind, Address: address,
	})
	require.NoError(s.t, err)
	return secret
}

// Schedule creates one that is not due for a long time.
func (u User) Schedule(ask analyst.Ask, to ...string) (created analyst.Schedule) {
	u.t.Helper()
	wanted := api.NewSchedule{Name: "Numbers", Cron: "0 0 29 2 *", Ask: ask, To: to}
	u.Call(http.MethodPost, "/v1/schedules", wanted, &created)
	return created
}

// RunNow runs a schedule, and waits for the investigation.
func (u User) RunNow(scheduleID string) (inv analyst.Investigation) {
	u.t.Helper()
	u.Call(http.MethodPost, "/v1/schedules/"+scheduleID+"/run", nil, &inv)
	return u.Wait(inv.ID)
}

// Runs returns a schedule's latest runs, newest first.
func (u User) Runs(scheduleID string) []analyst.Run {
	u.t.Helper()
	var list api.RunList
	u.Call(http.MethodGet, "/v1/schedules/"+scheduleID+"/runs", nil, &list)
	return list.Runs
}

// AwaitDeliveries returns those of a schedule's latest run, once it has some and none is pending.
func (u User) AwaitDeliveries(scheduleID string) (deliveries []analyst.Delivery) {
	u.t.Helper()
	isPending := func(d analyst.Delivery) bool { return d.Status == analyst.DeliveryPending }
	testenv.Await(u.t, "the deliveries to end", func() bool {
		if runs := u.Runs(scheduleID); len(runs) > 0 {
			deliveries = runs[0].Deliveries
		}
		return len(deliveries) > 0 && !slices.ContainsFunc(deliveries, isPending)
	})
	return deliveries
}
