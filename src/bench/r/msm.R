# Times msm on a model with rates and one categorical or Gaussian field, and prints the seconds and the log-likelihood.
# Arguments: decode or fit, the model as JSON, and a CSV of key, time (in the unit of the rates) and value (a symbol counts from 1).
library(msm)
options(digits = 12)
arguments <- commandArgs(trailingOnly = TRUE)
model <- jsonlite::fromJSON(arguments[2], simplifyDataFrame = FALSE)
events <- read.csv(arguments[3])
feature <- model$features[[1]]
emission <- function(state) {
  if (feature$type == "gaussian") {
    return(do.call(hmmNorm, list(mean = feature$means[state, 1], sd = sqrt(feature$variances[state, 1]))))
  }
  hmmCat(feature$probabilities[state, ], which.max(feature$probabilities[state, ]))
}

run <- function(...) {
  msm(value ~ time, subject = key, data = events, qmatrix = model$rates, initprobs = model$start,
      hmodel = lapply(seq_along(model$start), emission),
      hessian = FALSE, ...)
}

best <- function(work) min(replicate(3, system.time(work())[["elapsed"]]))

if (arguments[1] == "decode") {
  # Preparing the data is not timed. It would also compute derivatives, which take many GiB for a model this size.
  assignInNamespace("deriv_supported", function(...) FALSE, "msm")
  fixed <- run(fixedpars = TRUE)
  likelihood <- function() {
    msm:::lik.msm(numeric(0), msm:::expand.data(fixed), fixed$qmodel, fixed$qcmodel, fixed$cmodel, fixed$hmodel, fixed$paramdata)
  }
  cat(best(likelihood) + best(function() viterbi.msm(fixed)), -likelihood() / 2, "\n")
} else {
  fit <- function() run(control = list(fnscale = nrow(events), maxit = 2000))
  cat(best(fit), -fit()$minus2loglik / 2, "\n")
}
