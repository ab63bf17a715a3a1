package demo

import "time"

const analyticsDays = 120

// lastMonday is the start of the last full week.
func lastMonday(now time.Time) time.Time {
	return time.Date(now.Year(), now.Month(), now.Day()-(int(now.Weekday())+6)%7-7, 0, 0, 0, 0, now.Location())
}

// Analytics generates signups and subscriptions up to now. From last week's Monday, mobile signups pay far less
// often. A burst of test accounts that all "pay" hides the drop from anyone who forgets to leave them out.
func Analytics(now time.Time) []Table {
	signups := Table{Name: "signups", Columns: `signup_id integer PRIMARY KEY, signed_up_at timestamptz NOT NULL,
		customer_tier text NOT NULL, platform text NOT NULL, channel text NOT NULL, region text NOT NULL,
		is_internal boolean NOT NULL, is_test boolean NOT NULL`}
	subscriptions := Table{Name: "subscriptions", Columns: `subscription_id integer PRIMARY KEY,
		signup_id integer NOT NULL UNIQUE REFERENCES signups, started_at timestamptz NOT NULL, plan text NOT NULL,
		monthly_amount numeric(10,2) NOT NULL, provisioning text NOT NULL`}
	prices := map[string]int{"starter": 19_00, "business": 99_00, "enterprise": 499_00}
	broken := lastMonday(now)

	for ago := analyticsDays; ago >= 0; ago-- {
		day := time.Date(now.Year(), now.Month(), now.Day()-ago, 0, 0, 0, 0, now.Location())
		d := newDice(uint64(day.Year()), uint64(day.YearDay())) // Each day has its own seed, so the past stays as it was.
		for range d.between(390, 410) {
			at := day.Add(time.Duration(d.between(0, 22*3600)) * time.Second)
			tier := d.pick([]string{"starter", "starter", "business", "enterprise"})
			platform, region := d.pick([]string{"desktop", "desktop", "mobile", "mobile", "tablet"}), d.pick(Regions)
			channel := d.pick([]string{"organic", "paid_search", "referral", "social"})
			payRate, testRate := 0.25, 0.02
			if !day.Before(broken) {
				if testRate = 0.07; platform == "mobile" {
					payRate = 0.06
				}
			}
			internal, test := d.chance(0.02), d.chance(testRate)
			pays, tries, manual := d.chance(payRate) || internal || test, d.chance(0.2), d.chance(0.15) && tier == "enterprise"
			started := at.Add(time.Duration(d.between(2, 55)) * time.Minute)
			if started.After(now) {
				continue
			}
			id := signups.add(at.Format(time.RFC3339), tier, platform, channel, region, internal, test)
			switch {
			case pays && manual:
				subscriptions.add(id, started.Format(time.RFC3339), "paid", hundredths(prices[tier]), "manual")
			case pays:
				subscriptions.add(id, started.Format(time.RFC3339), "paid", hundredths(prices[tier]), "self_service")
			case tries:
				subscriptions.add(id, started.Format(time.RFC3339), "trial", hundredths(0), "self_service")
			}
		}
	}
	return []Table{signups, subscriptions}
}
