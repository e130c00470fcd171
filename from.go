package mixden

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/internal/store"
	"github.com/mixden/mixden/table"
)

// ownSettings are those that a fit may choose for itself although it goes on From a model.
var ownSettings = []string{"Effort", "Seed", "Validation", "Group", "ValidateBy"}

// inherit takes the settings of the model that the fit goes on from, if there is one.
func (c *Config) inherit() error {
	if c.From == nil {
		return nil
	}
	from := &c.From.saved
	switch {
	case from.Outcome.Targets == nil:
		return schema.ErrEmpty
	case from.Kind == "bayes":
		return errors.New("a bayes model's posterior needs all its rows, so --from can't go on from one; fit it again")
	case from.Part != nil:
		return errors.New("--from needs a whole model; merge the parts first")
	case c.Plan != nil || c.Member != nil:
		return errors.New("--from takes the earlier model's members, so it takes no --plan or --member")
	}
	var earlier Config
	if err := json.Unmarshal(from.Settings, &earlier); err != nil {
		return store.Damaged(err)
	}
	earlier.Effort = 0
	earlier.Targets = c.From.Targets()
	if len(c.Targets) == len(earlier.Targets) && slices.EqualFunc(c.Targets, earlier.Targets, sameName) {
		c.Targets = nil
	}
	if c.ValidationData != nil || c.Validation != nil || c.Group != "" || c.ValidateBy != "" {
		earlier.Validation = nil
		earlier.ValidateBy = ""
	}
	for field, value := range reflect.ValueOf(c).Elem().Fields() {
		had := reflect.ValueOf(earlier).FieldByIndex(field.Index)
		switch {
		case field.Tag.Get("json") == "-" || !field.IsExported():
		case value.IsZero() || value.Kind() == reflect.Map && value.Len() == 0:
			value.Set(had)
		case slices.Contains(ownSettings, field.Name):
		case !reflect.DeepEqual(value.Interface(), had.Interface()):
			return fmt.Errorf("--from keeps the earlier model's settings, and %s differs; leave it out, or fit without --from",
				field.Name)
		}
	}
	return nil
}

func sameName(a, b string) bool { return table.Fold(a) == table.Fold(b) }

// extend has a table loaded with the model's own columns and their encoding.
func (m *Model) extend(o *dataset.Options) {
	s := &m.saved
	first := s.Ensemble.Members[0]
	o.Earlier = &s.Census
	o.Schema.Earlier = &schema.Earlier{
		Schema:      &s.Schema,
		PointMasses: first.Head().Masses,
		Monotone:    first.Network.Monotone,
		LeftOut:     s.LeftOut,
	}
	o.Roles.Classes = s.Outcome.HasClasses()
	o.Roles.Ignore = nil
	o.Roles.Features = nil
	o.Roles.Categorical = nil
	for _, in := range s.Encoder.Inputs {
		o.Roles.Features = append(o.Roles.Features, in.Name)
		if in.Kind == table.Category {
			o.Roles.Categorical = append(o.Roles.Categorical, in.Name)
		}
	}
}

// trainFurther is trainMixtures for the members of an earlier model.
func trainFurther(ctx context.Context, data *dataset.Set, c *Config) (*trained, error) {
	trainer, err := newTrainer(data, c)
	if err != nil {
		return nil, err
	}
	from := &c.From.saved
	result, err := trainer.Continue(ctx, &from.Ensemble, cmp.Or(c.Effort, 1))
	plan := search.Plan{Dependence: from.Dependence.With(data.Rows.Inputs)}
	return finishTraining(ctx, trainer, result, err, &plan, c)
}
