/** Lays generated code out, so that emitters need not. */
import { format } from "oxfmt"

export const formatSource = async (path: string, text: string): Promise<string> => {
  const { code, errors } = await format(path, text, { semi: false, printWidth: 100 })
  const [error] = errors
  if (error) throw new Error(`The code generated for ${path} does not parse: ${error.message}`)
  return code
}
