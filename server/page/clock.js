// The page shows and sends times as the model's own clock reads them, with no offset, and the server supplies the zone.
// A reading is kept as the Unix seconds at which a clock in UTC would read the same.

const formats = new Map();

// readingAt returns what a zone's clock reads at some Unix seconds.
export function readingAt(seconds, zone) {
  if (!formats.has(zone)) {
    const fields = ["year", "month", "day", "hour", "minute", "second"].map((field) => [field, "numeric"]);
    const options = { ...Object.fromEntries(fields), hourCycle: "h23", timeZone: zone || "UTC" };
    formats.set(zone, new Intl.DateTimeFormat("en-US", options));
  }
  const parts = formats.get(zone).formatToParts(1000 * seconds);
  const at = Object.fromEntries(parts.map(({ type, value }) => [type, Number(value)]));
  const reading = new Date(Date.UTC(2000, 0, 1, at.hour, at.minute, at.second));
  return reading.setUTCFullYear(at.year, at.month - 1, at.day) / 1000;
}

// readingOf takes ISO 8601 text, with or without an offset.
export function readingOf(text, zone) {
  if (!/T.*(Z|[+-]\d\d:\d\d)$/.test(text)) return Date.parse(text.includes("T") ? `${text}Z` : text) / 1000;
  const seconds = Date.parse(text) / 1000;
  return Number.isNaN(seconds) ? NaN : readingAt(seconds, zone);
}

export const day = 24 * 3600;

export const isoText = (reading) => new Date(1000 * reading).toISOString().slice(0, 19);

// spellReading leaves out the seconds and the time of day where they are 0.
export const spellReading = (reading) => isoText(reading).replace(/(T00:00)?:00$/, "").replace("T", " ");
