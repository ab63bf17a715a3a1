package demo

import (
	"fmt"
	"slices"
	"time"
)

// The values of the shop's dimensions.
var (
	Regions       = []string{"North America", "Europe", "APAC", "Latin America"}
	Segments      = []string{"Premium", "Standard", "Budget", "Enterprise"}
	Categories    = []string{"Electronics", "Clothing", "Home", "Sports", "Office"}
	ReturnReasons = []string{"Defective", "Wrong size", "Not as described", "Arrived late", "Changed mind"}
)

// ProductsPerCategory have consecutive ids, from 1, in the order of Categories.
const ProductsPerCategory = 10

// goods are each category's subcategories. Every one is sold in two lines, which makes 50 products.
var (
	goods = map[string][]string{
		"Electronics": {"Headphones", "Tablet", "Speaker", "Camera", "Monitor"},
		"Clothing":    {"Jacket", "Boots", "Sweater", "Raincoat", "Trousers"},
		"Home":        {"Blender", "Lamp", "Kettle", "Rug", "Cookware"},
		"Sports":      {"Tent", "Racket", "Helmet", "Backpack", "Skates"},
		"Office":      {"Chair", "Desk", "Shredder", "Whiteboard", "Cabinet"},
	}
	productLines = [ProductsPerCategory]string{"Aurora", "Basalt", "Cirrus", "Delta", "Ember", "Fjord", "Granite", "Halcyon", "Indigo", "Juniper"}
)

// Story is what is planted in the shop's data.
type Story struct {
	// Most sales of FallenCategory in FallenRegion vanish in the third quarter of 2025.
	FallenCategory, FallenRegion string
	// GrowingSegment places many more orders from April 2025.
	GrowingSegment string
	// ReturnedCategory is returned most, mainly for ReturnReason.
	ReturnedCategory, ReturnReason string
	// BadProducts are the ids of those that are often returned and badly reviewed.
	BadProducts []int
}

// DemoStory is the story of the demo warehouse.
var DemoStory = Story{
	FallenCategory: "Electronics", FallenRegion: "APAC", GrowingSegment: "Premium",
	ReturnedCategory: "Electronics", ReturnReason: "Defective", BadProducts: []int{3, 14, 37},
}

type product struct {
	id, cents int
	category  string
}

type customer struct {
	id              int
	segment, region string
	joined          time.Time
}

type shop struct {
	dice
	story     Story
	catalogue map[string][]product
	buyers    []customer

	suppliers, customers, products, orders, items, shipments, returns, reviews Table
}

var (
	shopOpens   = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	shopCloses  = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	growthBegan = time.Date(2025, 4, 1, 0, 0, 0, 0, time.UTC)
)

// Shop generates eight e-commerce tables for 2024 and 2025, in an order that satisfies their foreign keys.
// The same seed and story give the same rows.
func Shop(seed uint64, story Story) []Table {
	s := &shop{
		dice: newDice(seed, 1), story: story, catalogue: map[string][]product{},
		suppliers: Table{Name: "suppliers", Columns: `supplier_id integer PRIMARY KEY, name text NOT NULL, country text NOT NULL,
			reliability_score numeric(3,2) NOT NULL`},
		customers: Table{Name: "customers", Columns: `customer_id integer PRIMARY KEY, name text NOT NULL, email text NOT NULL,
			segment text NOT NULL, region text NOT NULL, join_date date NOT NULL`},
		products: Table{Name: "products", Columns: `product_id integer PRIMARY KEY, name text NOT NULL, category text NOT NULL,
			subcategory text NOT NULL, unit_price numeric(10,2) NOT NULL, supplier_id integer NOT NULL REFERENCES suppliers`},
		orders: Table{Name: "orders", Columns: `order_id integer PRIMARY KEY, customer_id integer NOT NULL REFERENCES customers,
			order_date date NOT NULL, status text NOT NULL, total_amount numeric(12,2) NOT NULL`},
		items: Table{Name: "order_items", Columns: `item_id integer PRIMARY KEY, order_id integer NOT NULL REFERENCES orders,
			product_id integer NOT NULL REFERENCES products, quantity integer NOT NULL, unit_price numeric(10,2) NOT NULL,
			discount numeric(3,2) NOT NULL`},
		shipments: Table{Name: "shipments", Columns: `shipment_id integer PRIMARY KEY, order_id integer NOT NULL UNIQUE REFERENCES orders,
			ship_date date NOT NULL, delivery_date date, carrier text NOT NULL, status text NOT NULL`},
		returns: Table{Name: "returns", Columns: `return_id integer PRIMARY KEY, order_id integer NOT NULL REFERENCES orders,
			product_id integer NOT NULL REFERENCES products, reason text NOT NULL, return_date date NOT NULL,
			refund_amount numeric(10,2) NOT NULL`},
		reviews: Table{Name: "reviews", Columns: `review_id integer PRIMARY KEY, product_id integer NOT NULL REFERENCES products,
			customer_id integer NOT NULL REFERENCES customers, rating integer NOT NULL, review_text text NOT NULL,
			review_date date NOT NULL`},
	}
	s.addProducts()
	s.addCustomers()
	for day := shopOpens; day.Before(shopCloses); day = day.AddDate(0, 0, 1) {
		for range s.between(5, 7) {
			s.addOrder(day, s.buyer(day, ""))
		}
		if !day.Before(growthBegan) {
			for range s.between(1, 3) {
				s.addOrder(day, s.buyer(day, story.GrowingSegment))
			}
		}
	}
	return []Table{s.suppliers, s.customers, s.products, s.orders, s.items, s.shipments, s.returns, s.reviews}
}

func date(day time.Time) string { return day.Format(time.DateOnly) }

func (s *shop) addProducts() {
	countries := []string{"China", "Germany", "India", "Japan", "Mexico", "United States", "Vietnam"}
	for i := range 10 {
		s.suppliers.add(fmt.Sprintf("Supplier %c", 'A'+i), s.pick(countries), hundredths(s.between(70, 99)))
	}
	for _, category := range Categories {
		for i, line := range s.Perm(len(productLines)) {
			kind, cents := goods[category][i/2], s.between(60, 220)*100
			id := s.products.add(productLines[line]+" "+kind, category, kind, hundredths(cents), s.between(1, len(s.suppliers.Rows)))
			s.catalogue[category] = append(s.catalogue[category], product{id, cents, category})
		}
	}
}

// addCustomers makes the region that will fall a large one, so that its fall shows in the totals.
func (s *shop) addCustomers() {
	for i := range 500 {
		c := customer{segment: Segments[i%len(Segments)], region: s.favour(s.story.FallenRegion, 0.25, Regions)}
		c.joined = shopOpens.AddDate(0, 0, s.between(-365, -1))
		if i >= 260 {
			c.joined = shopOpens.AddDate(0, 0, s.between(0, 720))
		}
		c.id = s.customers.add(fmt.Sprintf("Customer %03d", i+1), fmt.Sprintf("customer%03d@example.com", i+1), c.segment, c.region, date(c.joined))
		s.buyers = append(s.buyers, c)
	}
}

func (s *shop) buyer(day time.Time, segment string) customer {
	for {
		if c := s.buyers[s.IntN(len(s.buyers))]; !c.joined.After(day) && (segment == "" || c.segment == segment) {
			return c
		}
	}
}

// basket picks an order's products, each at most once.
func (s *shop) basket(day time.Time, buyer customer) (basket []product) {
	inFallenRegion, inThirdQuarter := buyer.region == s.story.FallenRegion, day.Year() == 2025 && (day.Month()-1)/3 == 2
	for range s.between(1, 4) {
		category := s.pick(Categories)
		if inFallenRegion {
			category = s.favour(s.story.FallenCategory, 0.4, Categories)
		}
		if inFallenRegion && inThirdQuarter && category == s.story.FallenCategory && s.chance(0.85) {
			continue
		}
		if p := s.catalogue[category][s.IntN(len(productLines))]; !slices.Contains(basket, p) {
			basket = append(basket, p)
		}
	}
	return basket
}

func (s *shop) addOrder(day time.Time, buyer customer) {
	basket := s.basket(day, buyer)
	if len(basket) == 0 {
		return
	}
	order, total := len(s.orders.Rows)+1, 0
	status := s.favour("Completed", 0.9, []string{"Cancelled", "Cancelled", "Pending"})
	delivered := day.AddDate(0, 0, s.between(3, 9))
	for _, p := range basket {
		// Prices are whole, so every amount is exact to the cent.
		quantity, discount := s.between(1, 3), []int{0, 0, 0, 5, 10, 15}[s.IntN(6)]
		cents := quantity * p.cents * (100 - discount) / 100
		s.items.add(order, p.id, quantity, hundredths(p.cents), hundredths(discount))
		if total += cents; status == "Completed" {
			s.addFeedback(order, buyer, p, cents, delivered.AddDate(0, 0, s.between(1, 20)))
		}
	}
	s.orders.add(buyer.id, date(day), status, hundredths(total))
	if status != "Completed" {
		return
	}
	carrier := s.pick([]string{"Air", "Courier", "Freight", "Post"})
	if delivered.Before(shopCloses) {
		s.shipments.add(order, date(day.AddDate(0, 0, s.between(0, 2))), date(delivered), carrier, "Delivered")
	} else {
		s.shipments.add(order, date(day), nil, carrier, "In transit")
	}
}

var reviewTexts = []string{"Stopped working within days.", "Not worth the price.", "Does the job.", "Good quality.", "Excellent; would buy again."}

// addFeedback may add a return and a review for one order line.
func (s *shop) addFeedback(order int, buyer customer, p product, cents int, day time.Time) {
	if !day.Before(shopCloses) {
		return
	}
	returnRate, reason, rating := 0.03, s.pick(ReturnReasons), min(5, s.between(3, 6))
	if p.category == s.story.ReturnedCategory {
		returnRate, reason = 0.15, s.favour(s.story.ReturnReason, 0.6, ReturnReasons)
	}
	if slices.Contains(s.story.BadProducts, p.id) {
		returnRate, rating = 0.42, max(1, s.between(0, 3))
	}
	if s.chance(returnRate) {
		s.returns.add(order, p.id, reason, date(day), hundredths(cents))
	}
	if s.chance(0.16) {
		s.reviews.add(p.id, buyer.id, rating, reviewTexts[rating-1], date(day))
	}
}
