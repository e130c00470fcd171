package query

import "github.com/mixden/mixden/table"

// A Keeper copies columns from each chunk of a table, as [Query.Keep] does, for a result that is made elsewhere.
type Keeper struct {
	Names  []string
	AsText bool

	earlier []*table.Column
}

// Copy returns the named columns of the next chunk.
func (k *Keeper) Copy(data *table.Table) (*table.Table, error) {
	c := chunk{data: data}
	if err := c.keep(k.Names, k.AsText, k.earlier); err != nil {
		return nil, err
	}
	k.earlier = c.kept.Columns()
	return c.kept, nil
}
