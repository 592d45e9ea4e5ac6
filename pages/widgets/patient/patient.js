// The server says which values its answer is for. Until the form shows just those, the answer is veiled and not printed.
const PATIENCE = 1500 // ms before the veil explains itself
const PRINT_WAIT = 5000 // ms for which a click on Print waits for the new answer
const root = document.documentElement
const printButton = () => document.querySelector(".st-key-patient-summary button")
let staleSince = null
let printAskedAt = null

function isStale() {
  const mark = document.querySelector("[data-answer-for]")
  if (!mark) return false
  if (document.querySelector('[data-testid="stApp"]')?.dataset.testConnectionState !== "CONNECTED") return true
  return Object.entries(JSON.parse(mark.dataset.answerFor)).some(([key, value]) => {
    const input = document.querySelector(`.st-key-${key} input`)
    return input && (input.type === "checkbox" ? input.checked : input.value) !== value
  })
}

function check() {
  if (isStale()) {
    staleSince ??= Date.now()
    root.dataset.staleAnswer = Date.now() - staleSince > PATIENCE ? "long" : "short"
    return
  }
  const printNow = printAskedAt && Date.now() - printAskedAt < PRINT_WAIT
  staleSince = printAskedAt = null
  delete root.dataset.staleAnswer
  if (printNow) printButton()?.click()
}

function holdPrinting(event) {
  if (printButton()?.contains(event.target) && isStale()) {
    event.stopPropagation()
    printAskedAt = Date.now()
  }
}

if (!window.answerWatch) {
  window.answerWatch = setInterval(check, 80)
  document.addEventListener("input", check)
  document.addEventListener("click", holdPrinting, true)
  // A tablet opens its number pad, which has no minus sign, for the fields that need none.
  document.addEventListener("focusin", ({ target }) => {
    if (target.matches('[class*="st-key-field-unsigned-"] input')) target.inputMode = "decimal"
  })
}
