// Starts Swagger UI. It is a file because the Content-Security-Policy allows no inline script.
const page = document.getElementById("api-docs");

SwaggerUIBundle({
  domNode: page,
  url: page.dataset.schema,
  deepLinking: true,
  defaultModelsExpandDepth: 0,
  validatorUrl: null, // the default is a service on another host
  requestInterceptor(request) {
    // "Try it out" then works as the person who is signed in, without a token.
    if (page.dataset.csrf) request.headers["X-CSRFToken"] = page.dataset.csrf;
    return request;
  },
});
