package portfolio

import (
	"strconv"

	"github.com/mixden/mixden/table"
)

// keys numbers the groups in order of first appearance. Values that match by [table.Fold] are one value.
type keys struct {
	places map[string]int
	by     []keyColumn
}

// A keyColumn has each group's value of one column, as it was first spelled.
type keyColumn struct {
	name    string
	texts   []string
	numbers []float64 // as many as texts, if every chunk held numbers
}

func newKeys(names []string) *keys {
	k := &keys{places: map[string]int{}}
	for _, name := range names {
		k.by = append(k.by, keyColumn{name: name})
	}
	return k
}

func (k *keys) len() int { return len(k.places) }

// place returns the group of each row of t.
func (k *keys) place(t *table.Table) ([]int, error) {
	columns := make([]*table.Column, len(k.by))
	for i := range k.by {
		column, err := t.Column(k.by[i].name)
		if err != nil {
			return nil, err
		}
		columns[i] = column.Verbatim()
	}
	places := make([]int, t.Len())
	var key []byte
	for row := range places {
		key = key[:0]
		for _, column := range columns {
			key = strconv.AppendQuote(key, table.Fold(column.Text(row)))
		}
		place, ok := k.places[string(key)]
		if !ok {
			place = len(k.places)
			k.places[string(key)] = place
			for i, column := range columns {
				k.by[i].add(column, row)
			}
		}
		places[row] = place
	}
	return places, nil
}

func (c *keyColumn) add(column *table.Column, row int) {
	c.texts = append(c.texts, column.Text(row))
	if column.Kind() == table.Number {
		c.numbers = append(c.numbers, column.Floats()[row])
	}
}

func (k *keys) columns() []*table.Column {
	columns := make([]*table.Column, len(k.by))
	for i, c := range k.by {
		columns[i] = table.Categories(c.name, c.texts)
		if len(c.numbers) == len(c.texts) {
			columns[i] = table.Numbers(c.name, c.numbers)
		}
	}
	return columns
}
