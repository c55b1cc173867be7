title: The experiments of O'Toole et al. (1994) and of Byatt and Rhodes (2004)
