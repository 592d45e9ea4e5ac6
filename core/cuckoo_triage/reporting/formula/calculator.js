// Looks up and adds the tables in #model, which lookup.py wrote.
const { model, words } = JSON.parse(document.getElementById("model").textContent)
const sum = numbers => numbers.reduce((total, each) => total + each, 0)
const dot = (first, second) => sum(first.map((each, place) => each * second[place]))
const span = (low, high) => (low === high ? low : words.span.replace("{low}", () => low).replace("{high}", () => high))
const percent = risk => (risk < 0.0005 ? "<0.1%" : risk >= 0.9995 ? ">99.9%" : `${(100 * risk).toFixed(1)}%`)

// What a field may add: one row if it is known, and several if not.
function read(field, place) {
  const [choice, typed] = ["choice", "number"].map(kind => document.getElementById(`${kind}-${place}`))
  const picked = choice?.type === "checkbox" ? (choice.checked ? "0" : "") : (choice?.value ?? "")
  if (typed) typed.disabled = picked !== ""
  if (picked !== "") return { rows: [field.chosen[picked]] }
  const text = typed?.value.normalize("NFKC").trim().replace("−", "-") ?? ""
  const value = Number(text.replace(",", "."))
  if (text === "" || field.missing_codes.includes(value)) return { rows: field.possible, unknown: true }
  if (/^-?[1-9]\d{0,2},\d{3}$/.test(text)) return { refusal: words.comma }
  if (!/^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(text)) return { refusal: words.notNumber }
  if (value < field.plausible[0] || value > field.plausible[1]) return { refusal: words.implausible[place] }
  const at = field.starts.filter(start => start <= value).length - 1
  const own = field.added[at].map((added, score) => added + field.slopes[at][score] * (value - field.starts[at]))
  if (value >= field.usual[0] && value <= field.usual[1]) return { rows: [own] }
  // It may be a slip, so whatever would be more alarming stays possible.
  return { rows: [own, ...field.possible.filter(row => dot(row, model.alarm) > dot(own, model.alarm))], extreme: true }
}

function reach(readings, pick, weights) {
  return sum(readings.map(({ rows }) => pick(...rows.map(row => dot(row, weights)))))
}

// The least risk takes the widest gap from each of the concern's classes to each other class, and the greatest the narrowest.
function risk(readings, concern, pick) {
  const others = [...model.intercepts.keys()].filter(each => !concern.classes.includes(each))
  const gap = (own, other) =>
    model.intercepts[other] -
    model.intercepts[own] +
    reach(readings, pick, model.slopes[other].map((slope, score) => slope - model.slopes[own][score]))
  return 1 / (1 + 1 / sum(concern.classes.map(own => 1 / sum(others.map(other => Math.exp(gap(own, other)))))))
}

function answer(readings, pick) {
  const risks = model.concerns.map(concern => risk(readings, concern, pick))
  let doubt = readings.some(each => each.extreme)
  const bands = model.concerns.map((concern, place) => {
    const band = risks[place] > concern.upper ? 2 : risks[place] < concern.lower && !doubt ? 0 : 1
    doubt ||= band === 2 && model.levels.length > 0
    return band
  })
  return { risks, bands, level: model.levels[risks.filter(each => each < model.enough).length] }
}

function line(text, className = "") {
  const element = Object.assign(document.createElement("p"), { textContent: text, className })
  return document.getElementById("answer").appendChild(element)
}

function show() {
  const readings = model.fields.map(read)
  document.getElementById("answer").replaceChildren()
  readings.forEach((each, place) => {
    document.getElementById(`note-${place}`).textContent = each.refusal ?? (each.extreme ? words.extreme : "")
  })
  if (readings.some(each => each.refusal)) return line(words.correct)
  if (readings.every(each => each.unknown)) return line(words.empty)
  const [low, high] = [Math.max, Math.min].map(pick => answer(readings, pick))
  if (model.levels.length) line(span(low.level, high.level), "level")
  if (model.in_points && model.alarm.length === 1) {
    line(`${words.total} ${span(...[Math.min, Math.max].map(pick => reach(readings, pick, [1])))}`, "total")
  }
  model.concerns.forEach((concern, place) => {
    const [risks, bands] = ["risks", "bands"].map(part => [low[part][place], high[part][place]])
    const text = `${concern.title}: ${span(...risks.map(percent))} · ${span(...bands.map(band => model.bands[band]))}`
    Object.assign(line(text, `risk band-${bands[1]}`).dataset, { low: risks[0], high: risks[1], bands })
  })
  if (readings.some(each => each.unknown)) line(words.unknown, "small")
}

const form = document.querySelector("form")
form.addEventListener("input", show)
form.addEventListener("submit", event => event.preventDefault())
form.addEventListener("reset", () => setTimeout(show))
addEventListener("pageshow", show)
