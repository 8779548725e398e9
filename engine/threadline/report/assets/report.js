new Review(document.body, JSON.parse(document.getElementById("data").textContent));
