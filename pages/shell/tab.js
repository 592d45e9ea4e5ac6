// Keeps this tab's token in the address. Streamlit's own way would add a step to the browser's history each time.
window.tabKeeper ??= setInterval(() => {
  const token = document.querySelector("[data-tab-token]")?.dataset.tabToken
  const address = new URL(location)
  if (token && address.searchParams.get("tab") !== token) {
    address.searchParams.set("tab", token)
    history.replaceState(history.state, "", address)
  }
}, 100)
