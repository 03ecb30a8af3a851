SwaggerUIBundle({
  dom_id: "#reference",
  spec: JSON.parse(document.getElementById("schema").textContent),
  defaultModelsExpandDepth: -1,
  syntaxHighlight: false,
  validatorUrl: null,
});
