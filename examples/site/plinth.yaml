name: site
description: A small static site, built for staging and for production by one component
runtime: plinth
