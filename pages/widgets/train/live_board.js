// Updates the fold cards and Plotly figures in place. st.plotly_chart would rebuild a figure for every frame.

function child(parent, index, tag, className) {
  const element = parent.children[index] ?? parent.appendChild(document.createElement(tag))
  element.className = className
  return element
}

function trim(parent, count) {
  while (parent.children.length > count) parent.lastChild.remove()
}

function drawCard(card, { colour, share, name, headline, details }) {
  card.style.setProperty("--colour", colour)
  card.style.setProperty("--share", share)
  ;[name, headline, ...details].forEach((text, line) => {
    child(card, line, "div", ["live-name", "live-headline"][line] ?? "live-detail").textContent = text
  })
  trim(card, 2 + details.length)
}

function themed(layout, element) {
  const style = getComputedStyle(element)
  const axis = { gridcolor: "rgba(128,135,144,0.18)", fixedrange: true }
  return {
    ...layout,
    width: element.clientWidth,
    height: element.clientHeight,
    font: { color: style.color, family: style.fontFamily, size: 13 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    legend: { ...layout.legend, itemclick: false, itemdoubleclick: false },
    xaxis: { ...layout.xaxis, ...axis },
    yaxis: { ...layout.yaxis, ...axis },
  }
}

function drawFigures(board) {
  clearTimeout(board.retry)
  if (!window.Plotly) {
    board.retry = setTimeout(() => drawFigures(board), 50)
    return
  }
  board.querySelectorAll(".live-figure").forEach((element, index) => {
    const { data, layout } = board.figures[index]
    // Plotly would add classes to an element that we style, so it gets one of its own.
    const plot = element.firstChild ?? element.appendChild(document.createElement("div"))
    plot.drawing = window.Plotly.react(plot, data, themed(layout, element), { displayModeBar: false })
  })
}

// A plot that is still being drawn, or that is drawn again meanwhile, must not be purged under Plotly's hands.
function release(plot) {
  const drawing = plot.drawing
  drawing?.then(() => setTimeout(() => plot.drawing === drawing && window.Plotly.purge(plot), 1000))
}

export default function ({ data, parentElement }) {
  const board = parentElement.querySelector(".live-board")
  const [cards, charts] = [child(board, 0, "div", "live-cards"), child(board, 1, "div", "live-charts")]
  data.cards.forEach((card, index) => drawCard(child(cards, index, "div", `live-card live-${card.state}`), card))
  trim(cards, data.cards.length)
  data.charts.forEach(({ title, caption }, index) => {
    const chart = child(charts, index, "div", "live-chart")
    child(chart, 0, "div", "live-title").textContent = title
    Object.assign(child(chart, 1, "div", "live-figure"), { role: "img", ariaLabel: title })
    child(chart, 2, "div", "live-caption").textContent = caption
  })
  trim(charts, data.charts.length)
  board.figures = data.charts.map(chart => JSON.parse(chart.figure))
  drawFigures(board)
  if (!board.resizing) (board.resizing = new ResizeObserver(() => drawFigures(board))).observe(board)
  return () => {
    clearTimeout(board.retry)
    board.resizing.disconnect()
    board.resizing = null
    board.querySelectorAll(".live-figure > div").forEach(release)
  }
}
