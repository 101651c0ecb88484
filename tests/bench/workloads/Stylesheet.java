import java.io.StringReader;
import java.io.StringWriter;
import java.util.Random;
import javax.xml.transform.Templates;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;

/** Parses, sorts and groups XML catalogues with the JDK's Xerces and Xalan. The argument is the number of catalogues. */
public class Stylesheet {
    static final String XSLT = """
        <xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
          <xsl:output method="html"/>
          <xsl:key name="shelf" match="book" use="@shelf"/>
          <xsl:template match="/books">
            <xsl:for-each select="book[generate-id() = generate-id(key('shelf', @shelf)[1])]">
              <h1><xsl:value-of select="concat(@shelf, ': ', format-number(sum(key('shelf', @shelf)/price), '#,##0.00'))"/></h1>
              <xsl:for-each select="key('shelf', @shelf)">
                <xsl:sort select="price" data-type="number"/>
                <p class="{translate(title, 'abc', 'ABC')}"><xsl:value-of select="substring-after(title, ' ')"/></p>
              </xsl:for-each>
            </xsl:for-each>
          </xsl:template>
        </xsl:stylesheet>""";

    public static void main(String[] args) throws TransformerException {
        Templates templates = TransformerFactory.newInstance().newTemplates(new StreamSource(new StringReader(XSLT)));
        Random random = new Random(1);
        long digest = 0;
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            StringBuilder xml = new StringBuilder("<books>");
            for (int i = 0; i < 2000; i++)
                xml.append("<book shelf='s").append(random.nextInt(40)).append("'><title>Title &amp; ")
                    .append(Long.toHexString(random.nextLong())).append("</title><price>").append(random.nextInt(9000) / 100.0)
                    .append("</price></book>\n");
            StringWriter html = new StringWriter();
            templates.newTransformer().transform(new StreamSource(new StringReader(xml + "</books>")), new StreamResult(html));
            digest = digest * 31 + html.toString().hashCode();
        }
        System.out.println(digest);
    }
}
