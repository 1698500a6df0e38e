"""One module a sub-command. They import models only once `instance.opened` has set Django up."""
