# Real answers of 2,800 people to 25 personality items. See ../README.md for their source and licence.
format: 1
title: Personality and Neuroticism
note: >-
  Data are from the SAPA project (W. Revelle), distributed as the data set bfi of the R package psych under
  the GNU General Public License, version 2 or later. The items are from the International Personality Item Pool.

data:
  path: data/raw/bfi.csv
  id: id

variables:
  age: {label: Age}
  gender: {label: Gender, levels: {1: Male, 2: Female}}
  education:
    label: Education
    levels: {1: Some school, 2: High school, 3: Some college, 4: College, 5: Graduate degree}

scales:
  Agreeableness: {items: [A1 to A5], range: [1, 6], reverse: [A1]}
  Conscientiousness: {items: [C1 to C5], range: [1, 6], reverse: [C4, C5]}
  Extraversion: {items: [E1 to E5], range: [1, 6], reverse: [E1, E2]}
  Neuroticism: {items: [N1 to N5], range: [1, 6]}
  Openness: {items: [O1 to O5], range: [1, 6], reverse: [O2, O5]}

models:
  neuroticism:
    outcome: Neuroticism
    blocks:
      Demographics: [age, gender, education]
      Traits: [Agreeableness, Conscientiousness, Extraversion, Openness]
    selection: {methods: [backward]}
