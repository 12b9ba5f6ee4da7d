// Ties the page and its kernel together: neither outlives the other unnoticed.
(() => {
  const PAUSE_MS = 2000;
  const notice = document.querySelector(".bnvar-ended");
  notice.querySelector("button").onclick = () => location.reload();
  notice.oncancel = (event) => event.preventDefault();

  // The page arrives in pieces, and this one once the kernel has started.
  const config = () => JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}");

  // Voilà ends the kernel on beforeunload, which phones do not send, and only once its scripts have loaded.
  addEventListener("beforeunload", (event) => event.stopImmediatePropagation());
  addEventListener("pagehide", () => {
    const { baseUrl, kernelId } = config();
    const form = new FormData();
    form.append("_xsrf", document.cookie.match(/\b_xsrf=([^;]*)/)?.[1]);
    if (kernelId) navigator.sendBeacon(`${baseUrl}voila/api/shutdown/${kernelId}`, form);
  });

  let wasConnected = false;
  async function watch() {
    const { baseUrl, kernelId } = config();
    if (kernelId) {
      const reply = await fetch(`${baseUrl}api/kernels/${kernelId}`, { cache: "no-store" }).catch(() => null);
      const connected = reply?.ok && (await reply.json()).connections > 0;
      wasConnected ||= connected;
      if (connected || (reply?.ok && !wasConnected)) notice.close();
      else if (!notice.open) {
        document.getElementById("rendered_cells").style.display = ""; // hidden while the page starts
        notice.showModal();
      }
      if (reply && !reply.ok) return;
    }
    setTimeout(watch, PAUSE_MS);
  }
  watch();
})();
