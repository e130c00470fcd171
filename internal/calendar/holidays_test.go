package calendar

import (
	"strings"
	"testing"
	"time"
)

func TestHolidaysFallOnTheirPublishedDates(t *testing.T) {
	for _, c := range []struct{ country, date, want string }{
		{"US", "2023-11-23", "Thanksgiving Day"},
		{"us", "2024-11-28", "Thanksgiving Day"},
		{"US", "2024-11-23", ""},
		{"US", "2021-12-31", "New Year's Day"}, // the Friday before
		{"uk", "2024-03-29", "Good Friday"},
		{"GB", "2022-12-26", "Boxing Day"}, // not the day off for a Sunday's Christmas
		{"DE-BY", "2024-05-30", "Fronleichnam"},
		{"DE", "2024-05-30", ""},
	} {
		name, err := Holidays(c.country)
		if err != nil {
			t.Fatal(err)
		}
		// Late in the evening here, it is already the next day in UTC.
		at, _ := time.Parse(time.RFC3339, c.date+"T23:30:00-08:00")
		if got := name(at); got != c.want {
			t.Errorf("%s in %s is %q, want %q", c.date, c.country, got, c.want)
		}
	}
}

func TestEveryCountryHasHolidays(t *testing.T) {
	for code, holidays := range countries {
		if days := len(holidaysIn(2024, holidays)); days < 4 || days > 40 {
			t.Errorf("%s has %d holidays in 2024", code, days)
		}
	}
}

func TestUnknownCountryListsTheChoices(t *testing.T) {
	for country, want := range map[string]string{"Narnia": "AT, AU, BE", "au": "AU-ACT, AU-NSW", "US-TX": "from US,"} {
		if _, err := Holidays(country); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q in it", country, err, want)
		}
	}
}
