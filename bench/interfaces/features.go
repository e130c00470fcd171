package main

import "strings"

// A feature is a command, timed on a small and a large table.
type feature struct {
	// line is the command's arguments. One that ends in .csv names the table: claims,
	// or one of mixden example's. m is the default model of the claims, and plain is one wide network.
	line         string
	small, large int // rows
}

var features = []feature{
	{"fit claims.csv --target claim", 1000, 50_000},
	{"fit claims.csv --target claim --increasing a", 1000, 20_000},
	{"fit claims.csv --target claim --model bayes", 300, 5000},
	{"fit claims.csv --target claim --hidden 256,256 --epochs 5", 1000, 50_000},
	{"fit claims.csv --target claim --hidden 256,256 --epochs 5 --bfloat16", 1000, 50_000},
	{"fit policies.csv --target paid --exposure years --ignore claims", 1000, 50_000},
	{"fit customers.csv --target left", 1000, 50_000},
	{"fit pumps.csv --target days --event failed", 1000, 20_000},
	{"fit robot-arm.csv --target shoulder,elbow", 1000, 20_000},
	{"fit robot-arm.csv --target shoulder --ignore elbow --period 6.2832", 1000, 20_000},
	{"fit claims.csv --target claim --from m", 1000, 50_000},
	{"fit claims.csv --target claim --time-limit 2s", 1000, 50_000},
	{"cv claims.csv --target claim", 300, 5000},
	{"predict m claims.csv", 1, 500_000},
	{"predict m claims.csv --bfloat16", 1, 500_000},
	{"predict m claims.csv --modes 2", 1, 50_000},
	{"predict m claims.csv --excess 500 --limited 500", 1, 50_000},
	{"predict m claims.csv --over total", 100, 50_000},
	{"sample m claims.csv -n 100", 1, 50_000},
	{"explain m claims.csv", 1, 1000},
	{"eval m claims.csv", 100, 50_000},
	{"eval m claims.csv --importance --stress", 100, 50_000},
	{"compare m plain claims.csv", 100, 50_000},
	{"drift m claims.csv", 1000, 500_000},
	{"report m claims.csv", 100, 500_000},
	{"inspect claims.csv", 100, 500_000},
	{"forecast " + sales, 2 * days, 100 * days},
	{"forecast " + sales + " --total-by store", 2 * days, 100 * days},
	{"forecast " + sales + " --paths 1000", 2 * days, 100 * days},
	{"fit " + sales, 2 * days, 100 * days},
}

const (
	sales = "sales.csv --series store,item --target units --known offer --horizon 7"
	days  = 553 // the rows of each of its series
)

// name shortens the line for the table.
func (f feature) name() string { return "`" + strings.Replace(f.line, sales, "SALES", 1) + "`" }
