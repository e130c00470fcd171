package mixden

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"time"

	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/table"
)

// Config says what to fit. The zero Config predicts the table's last column
// from the others, and chooses everything else. Where 0 is a setting of its own,
// the field is a pointer: write new(0.0). docs/method.md explains each option.
type Config struct {
	// Targets are the columns to predict.
	Targets []string `json:"targets,omitempty"`
	// Features are the inputs. The default is every column that has no other
	// role, isn't in Ignore, and isn't constant, an id or free text.
	Features []string `json:"features,omitempty"`
	Ignore   []string `json:"ignore,omitempty"`
	// Categorical names inputs that are categories although they look like numbers.
	Categorical []string `json:"categorical,omitempty"`
	// Weight names a column of weights: 2 counts a row twice, and 0 drops it.
	Weight string `json:"weight,omitempty"`
	// Timezone is the IANA zone of the calendar, and of times that state none. The default is UTC.
	Timezone string `json:"timezone,omitempty"`

	// Exposure names a column of years, miles or visits, over which a single target is a total.
	// The target's mean is then proportional to it.
	Exposure string `json:"exposure,omitempty"`
	// Classes says that a single target is a class, although it looks like a number. A target of words is one anyway.
	Classes bool `json:"classes,omitempty"`
	// Ordered lists all the classes of a single target, from the lowest to the highest.
	Ordered []string `json:"ordered,omitempty"`
	// Period is the value at which a single target wraps around, such as 360 for an angle.
	Period float64 `json:"period,omitempty"`
	// Increasing and Decreasing name numeric inputs with which the mean and every quantile can only rise, or only fall.
	Increasing []string `json:"increasing,omitempty"`
	Decreasing []string `json:"decreasing,omitempty"`

	Censoring Censoring `json:"censoring,omitzero"`
	// Rules overrides, by target, what is inferred about the values that it can take.
	Rules map[string]Rules `json:"rules,omitempty"`
	// Transform is applied to the targets: "none", "asinh" or "log".
	Transform string `json:"transform,omitempty"`

	// Model is "mdn", a mixture density network, or "bayes", MacKay's network.
	Model string `json:"model,omitempty"`
	// Effort scales the time that the default fit spends. The default is 1.
	Effort float64 `json:"effort,omitempty"`
	// TimeLimit, if set, shortens the search and the training so that a whole model is ready in about that time. The
	// model then depends on the machine's speed, and Model.Plan makes it again.
	TimeLimit time.Duration `json:"-"`
	// Hidden lists the widths of the hidden layers; {0} is a linear model.
	// Setting it asks for exactly that plain network on standardised columns,
	// with nothing else chosen or added unless another field asks for it.
	Hidden []int `json:"hidden,omitempty"`
	// Activation is "silu", "relu" or "tanh".
	Activation string `json:"activation,omitempty"`
	// Embeddings is "periodic" or "none".
	Embeddings string `json:"embeddings,omitempty"`
	BatchNorm  bool   `json:"batch_norm,omitempty"`
	// Dropout is one rate for every hidden layer, or one for each.
	Dropout []float64 `json:"dropout,omitempty"`
	// InputNoise is the sd of the noise added to standardised numeric inputs in training.
	InputNoise *float64 `json:"input_noise,omitempty"`
	// Members is the number of networks in the ensemble.
	Members int `json:"members,omitempty"`

	Components int `json:"components,omitempty"`
	// Kernel is "gaussian" or "laplace".
	Kernel string `json:"kernel,omitempty"`
	// Covariance is "full", "diagonal" or "spherical". Full needs Gaussian kernels, and is their default.
	Covariance string `json:"covariance,omitempty"`
	// Scale turns outputs into scales: "exp", "elu" (ELU+1) or "softplus".
	Scale string `json:"scale,omitempty"`
	// ScaleFloor is the least scale, in standard deviations of the transformed target.
	ScaleFloor float64 `json:"scale_floor,omitempty"`
	// WeightFloor is the least mixing weight.
	WeightFloor float64 `json:"weight_floor,omitempty"`

	// Optimizer is "soap", "adamw", "adam", "rmsprop", "adadelta", "adagrad",
	// "nesterov" or "sgd", or the full-batch "lbfgs" or "cg".
	Optimizer    string  `json:"optimizer,omitempty"`
	LearningRate float64 `json:"learning_rate,omitempty"`
	// Schedule is "cosine", with a warm-up, or "constant".
	Schedule    string   `json:"schedule,omitempty"`
	WeightDecay *float64 `json:"weight_decay,omitempty"`
	// Clip bounds the gradient's norm; 0 leaves it alone.
	Clip *float64 `json:"clip,omitempty"`
	// Average is the memory of the running average of the weights; 0 keeps the weights themselves.
	Average *float64 `json:"average,omitempty"`
	// L2 adds L2·Σw² to the mean loss. ScaleL2 replaces it for the weights of the scale outputs.
	L2        float64  `json:"l2,omitempty"`
	ScaleL2   *float64 `json:"scale_l2,omitempty"`
	BatchSize int      `json:"batch_size,omitempty"`
	Epochs    int      `json:"epochs,omitempty"`
	// Patience stops training after that many validations with no gain.
	Patience int `json:"patience,omitempty"`
	// Bfloat16 trains wide layers faster, with products of 8 significant bits, on a CPU that has
	// instructions for them. On any other it changes nothing. See also Model.WithBfloat16.
	Bfloat16 bool `json:"bfloat16,omitempty"`

	// Adversarial is "blend" or "twice". Epsilon is the size of its step, 0.08
	// by default, and AdversarialWeight the attacked loss's share in a blend, 0.7.
	Adversarial       string   `json:"adversarial,omitempty"`
	Epsilon           float64  `json:"epsilon,omitempty"`
	AdversarialWeight *float64 `json:"adversarial_weight,omitempty"`

	// Posterior is "full", "kronecker", "last-layer", "none", or "auto" to choose by size.
	Posterior string `json:"posterior,omitempty"`
	// Prior gives a bayes model's weights one precision ("single"), one for each
	// "layer", or one for each input ("ard"). Alpha is where they start.
	Prior string  `json:"prior,omitempty"`
	Alpha float64 `json:"alpha,omitempty"`

	// Validation is the share of the rows that each member holds out. With 0,
	// it trains on every row for every epoch.
	Validation *float64 `json:"validation,omitempty"`
	// Group names a column whose equal values are held out together.
	Group string `json:"group,omitempty"`
	// ValidateBy names a column of times or numbers whose latest rows are held out.
	ValidateBy string `json:"validate_by,omitempty"`
	// ValidationData is held out in place of any of the training rows.
	ValidationData *table.Table `json:"-"`

	// From, if set, is a model to go on from: the fit takes its settings, its columns and its members, and trains them
	// further. The table may hold only new rows, or the earlier ones too, which is better.
	From *Model `json:"-"`

	// Member, if set, trains just that one of the Members, counted from 0. Merge joins such parts.
	Member *int `json:"-"`
	// Plan, if set, takes the place of the search. It comes from Search with the same rows and settings.
	Plan *Plan `json:"-"`
	// Memory is roughly the most bytes that FitStream gives to rows, 1 GB by default.
	Memory int64 `json:"-"`

	Seed uint64 `json:"seed,omitempty"`
	// Threads is the most to use. The default is one for each core.
	Threads int `json:"-"`
	// Progress, if set, is called after each validation. Calls don't overlap.
	Progress func(Progress) `json:"-"`
	// Checkpoint is a file that keeps the state of training, rewritten every
	// CheckpointEvery (30 s by default) and on interruption. With Resume, the fit
	// goes on from it, and ends with the same model as an unbroken fit.
	Checkpoint      string        `json:"-"`
	CheckpointEvery time.Duration `json:"-"`
	Resume          bool          `json:"-"`

	// classes are those of the whole table, when the rows are a fold that may lack some.
	classes []string
	// deadline is set from TimeLimit, as the fit starts.
	deadline search.Deadline
}

// Censoring names the columns that say how a single target was observed.
type Censoring struct {
	// Event is 1 where the target is exact, and 0 where it is only a lower bound,
	// as in survival data.
	Event string `json:"event,omitempty"`
	// Right and Left are 1 where the target is only a lower, or only an upper, bound.
	Right string `json:"right,omitempty"`
	Left  string `json:"left,omitempty"`
	// Lower and Upper bound the target where it is blank. A blank bound is open.
	Lower string `json:"lower,omitempty"`
	Upper string `json:"upper,omitempty"`
	// TruncatedBelow and TruncatedAbove are each a column or a number, beyond
	// which a row would never have been recorded, such as a claim's deductible.
	TruncatedBelow string `json:"truncated_below,omitempty"`
	TruncatedAbove string `json:"truncated_above,omitempty"`
}

// Rules say which values a target can take. A nil field is inferred, or with Hidden left open.
type Rules struct {
	// Step is the spacing of the values: 1 for whole numbers, 0 for none.
	Step *float64
	// Min and Max are limits, and may be infinite. A limit can have a probability of its own.
	Min, Max *float64
	// Masses are the values between the limits that have a probability of their own.
	Masses []float64
}

// rulesJSON is the JSON form of Rules.
type rulesJSON struct {
	Step   *jsonFloat  `json:"step,omitempty"`
	Min    *jsonFloat  `json:"min,omitempty"`
	Max    *jsonFloat  `json:"max,omitempty"`
	Masses []jsonFloat `json:"masses,omitzero"`
}

// MarshalJSON writes an infinite limit as a string, such as "-Inf", since JSON has no number for it.
func (r Rules) MarshalJSON() ([]byte, error) {
	masses := lists.Map(r.Masses, func(y float64) jsonFloat { return jsonFloat(y) })
	return json.Marshal(rulesJSON{(*jsonFloat)(r.Step), (*jsonFloat)(r.Min), (*jsonFloat)(r.Max), masses})
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (r *Rules) UnmarshalJSON(text []byte) error {
	var j rulesJSON
	err := json.Unmarshal(text, &j)
	masses := lists.Map(j.Masses, func(y jsonFloat) float64 { return float64(y) })
	*r = Rules{(*float64)(j.Step), (*float64)(j.Min), (*float64)(j.Max), masses}
	return err
}

type jsonFloat float64

func (x jsonFloat) MarshalJSON() ([]byte, error) {
	if math.Abs(float64(x)) <= math.MaxFloat64 {
		return json.Marshal(float64(x))
	}
	return json.Marshal(strconv.FormatFloat(float64(x), 'g', -1, 64))
}

func (x *jsonFloat) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(string(bytes.Trim(text, `"`)), 64)
	*x = jsonFloat(value)
	return err
}

// Progress reports on a fit under way.
type Progress struct {
	// Done is the share of the fit that is done, roughly.
	Done float64
	// Network counts the networks that the fit trains, from 0, and Name describes this one.
	Network int
	Name    string
	Loss
}

// A Loss is a network's mean negative log-likelihood at one point of its training.
type Loss struct {
	Step  int     `json:"step"`
	Epoch float64 `json:"epoch"`
	// Training is over the batches since the last point, dropout and noise included.
	Training float64 `json:"training"`
	// Validation is nil if no rows are held out.
	Validation *float64 `json:"validation,omitempty"`
}
