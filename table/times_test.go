package table

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

var timeCases = []readCase{
	{
		name: "ISO",
		text: "t\n2024-03-01\n2024-03-01T10:00:00.25+01:00\n2024/3/2 1:05 pm\n",
		want: "t@2024-03-01|2024-03-01T09:00:00.25Z|2024-03-02T13:05:00Z",
	},
	{name: "month names", text: "t,x\n3-Mar-24,1\n\"Mon, March 4th, 2024\",2\n", want: "t@2024-03-03|2024-03-04 x#1|2"},
	{name: "a statistical office's months", text: "m\n2024M03\n", want: "m@2024-03-01"},
	{name: "months and quarters", text: "m,q\n2024-03,2024Q2\n", want: "m@2024-03-01 q@2024-04-01"},
	{name: "day first", text: "t\n03/04/2024\n13/04/2024\n", want: "t@2024-04-03|2024-04-13"},
	{name: "month first", text: "t\n3/4/24\n4/13/24\n", want: "t@2024-03-04|2024-04-13"},
	{name: "dots", text: "t\n03.04.2024\n", want: "t@2024-04-03"},
	{
		name: "open date",
		text: "t\n01/01/2024\n03/04/2024\n",
		want: `!f:3: column "t": "03/04/2024" could be 3 April 2024 or 4 March 2024`,
	},
	{name: "order told", text: "t\n03/04/2024\n", opts: Options{DateOrder: "mdy"}, want: "t@2024-03-04"},
	{name: "order from another column", text: "a,b\n03/04/2024,25/04/2024\n", want: "a@2024-04-03 b@2024-04-25"},
	{name: "two orders", text: "t\n13/04/2024\n04/13/2024\n", want: "!is not a date in the column's order, dmy"},
	{name: "no such day", text: "t\n2023-02-28\n2023-02-29\n", want: `!"2023-02-29" is not a date`},
	{name: "times of day", text: "t\n18.00.00\n10.10.10\n", want: "t@1970-01-01T18:00:00Z|1970-01-01T10:10:10Z"},
	{name: "versions", text: "v\n1.2.10\n1.3.11\n", want: "v$1.2.10|1.3.11"},
	{
		name: "zone",
		text: "t\n2024-01-01 12:00\n2024-07-01 12:00\n2024-07-01 12:00 UTC\n",
		opts: Options{Zone: "Europe/Paris"},
		want: "t@2024-01-01T11:00:00Z|2024-07-01T10:00:00Z|2024-07-01T12:00:00Z",
	},
	{name: "unknown zone", text: tidy, opts: Options{Zone: "Mars"}, want: "!--timezone"},
	{
		name: "no date",
		text: "a,b\n9999-12-31,31.12.9999\n0001-01-01 00:00,01.01.0001\n4712-12-31,01.02.2024\n",
		want: "a@||4712-12-31 b@||2024-02-01",
	},
	{name: "months that run on", text: "t\nMar-20\nJan-20\nFeb-20\n", want: "t@2020-03-01|2020-01-01|2020-02-01"},
	{name: "quarters that run on", text: "t\nOct-19\nJan-20\nApr-20\n", want: "t@2019-10-01|2020-01-01|2020-04-01"},
	{name: "a year that is no day", text: "t\n99-Dec\n05-Jun\n", want: "t@1999-12-01|2005-06-01"},
	{name: "months or days", text: "t\nJan-20\nJan-21\nJan-22\n", want: "t$Jan-20|Jan-21|Jan-22"},
	{
		name: "months told",
		text: "t,u\nJan-20,25/01/2020\n",
		opts: Options{DateOrder: "my"},
		want: "t@2020-01-01 u@2020-01-25",
	},
}

func TestTimes(t *testing.T) { runCases(t, timeCases) }

func TestSpellingsOfOneTime(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2024-01-01T12:00:00Z": {
			"20240101T120000Z", "20240101T1300+0100", "20240101T12", "2024-01-01t12:00:00z", "2024-01-01T12",
			"2024-01-01T07-05", "20240101 12:00", "2024-W01-1T12:00", "2024-01-01 12:09:21+00:09:21",
			"2024-01-01 12:00:00 +0000 UTC", "1 Jan 2024 12:00 PM",
		},
		"2024-01-01T12:00:00.5Z": {"2024-01-01 12:00:00,5", "20240101T120000.500"},
		"2017-01-01T00:00:00Z":   {"2016-12-31T23:59:60Z", "2016-12-31 24:00:00", "2017-01-01 12:00 am", "2016-W52-7"},
		"": {
			"2024-01-01 24:01", "2024-01-01 12:60", "2024-01-01 12:30:60", "20241301T12", "2024-01-01T123",
			"2024-01-01 13:00 pm", "12:30.5", "2021-W53", "2021-W00", "2021-W01-8", "1T2", "4711-03", "12:00Zulu",
		},
	} {
		for _, text := range spellings {
			got := ""
			if c, err := Categories("t", []string{text}).As(Spec{Kind: Time}); err == nil {
				got = c.Text(0)
			}
			if got != want {
				t.Errorf("%s is %q, want %q", text, got, want)
			}
		}
	}
}

func TestWeeksAgreeWithPackageTime(t *testing.T) {
	for day := time.Date(2014, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() < 2028; day = day.AddDate(0, 0, 1) {
		year, week := day.ISOWeek()
		weekday := (int(day.Weekday())+6)%7 + 1
		for _, layout := range []string{"%d-W%02d-%d", "%dW%02d%d"} {
			text := fmt.Sprintf(layout, year, week, weekday)
			if s := parseStamp(text); s.fits == 0 || s.seconds(ymd, time.UTC) != unixSeconds(day) {
				t.Fatalf("%s is %v, want %v", text, s, day)
			}
		}
	}
}

func TestPeriodsOnRequest(t *testing.T) {
	for _, c := range []struct{ cells, order, want string }{
		{"2020-W53 2021-W01", "yw", "2020-12-28|2021-01-04"},
		{"202251 202252 202301", "yw", "2022-12-19|2022-12-26|2023-01-02"},
		{"202211 202212 202301", "", "2022-11-01|2022-12-01|2023-01-01"},
		{"202211 202213", "", `!"202213" is not a date`},
		{"Nov-19 Dec-19 Jan-20", "my", "2019-11-01|2019-12-01|2020-01-01"},
		{"Jan-20 Jan-21", "", "!could be January 2020, or a day with no year; pass --date-order my"},
	} {
		got := ""
		column, err := Categories("t", strings.Fields(c.cells)).As(Spec{Kind: Time})
		if err == nil {
			// The spec lets one row be read as it is among the rest.
			first, _ := Categories("t", strings.Fields(c.cells)[:1]).As(column.Spec())
			check(t, first.Text(0)+column.Spec().DateOrder, nil, column.Text(0)+c.order)
			got = showCells(column)
		}
		check(t, got, err, c.want)
	}
}

func TestDaysWithNoYearAreNotTakenForMonths(t *testing.T) {
	for _, step := range []int{1, 7} {
		for _, days := range []int{5, 31, 90, 200, 334, 366} {
			var text strings.Builder
			text.WriteString("t\n")
			for day := 1; day <= days; day += step {
				fmt.Fprintln(&text, time.Date(2024, 1, day, 0, 0, 0, 0, time.UTC).Format("Jan-02"))
			}
			if kind := mustRead(t, text.String(), Options{}).columns[0].Kind(); kind != Category {
				t.Errorf("%d days in steps of %d are read as a %v", days, step, kind)
			}
		}
	}
}

func TestOffsets(t *testing.T) {
	columns := mustRead(t, "a,b\n2024-01-01T10:00+05:30,2024-01-01\n2024-01-01T10:00Z,\n2024-01-01,\n", Options{}).columns
	check(t, fmt.Sprint(columns[0].Offsets(), columns[1].Offsets() == nil), nil, "[19800 0 NaN] true")
}
